"""Texts to vectors: by numpy for a plain BERT model, and by sentence-transformers for any other."""

import json
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy

from yamem.errors import YamemError, missing_extra
from yamem.search.semantic.models import Model, cannot_load
from yamem.search.semantic.tokens import Tokens

WEIGHTS = "model.safetensors"


def read_weights(file: Path) -> dict[str, Any]:
    """The 32-bit tensors, mapped instead of read: a query touches only a few rows of the largest."""
    data = numpy.asarray(numpy.memmap(file, "uint8", "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in header.items()
        if tensor.get("dtype") == "F32"
    }


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._weights = read_weights(folder / WEIGHTS)

    def token_vectors(self, texts: list[list[int]]) -> list[Any]:
        """For each text's token ids, a vector for each token."""
        # The texts lie end to end, so no work is spent on padding. Only attention takes them one by one.
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, texts), initial=0))]
        positions = [position for ids in texts for position in range(len(ids))]
        state = self._weights["embeddings.word_embeddings.weight"][numpy.concatenate(texts)]
        state += self._weights["embeddings.position_embeddings.weight"][positions]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalize(state, "embeddings.LayerNorm")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            state += self._dense(self._attend(state, spans, layer), f"{layer}.attention.output.dense")
            state = self._normalize(state, f"{layer}.attention.output.LayerNorm")
            wide = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
            state += self._dense(wide, f"{layer}.output.dense")
            state = self._normalize(state, f"{layer}.output.LayerNorm")
        return [state[span] for span in spans]

    def _attend(self, state: Any, spans: list[slice], layer: str) -> Any:
        by_head = (len(state), self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._dense(state, f"{layer}.attention.self.{part}").reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        queries *= queries.shape[-1] ** -0.5
        mixed = []
        for span in spans:
            shares = queries[:, span] @ keys[:, span].swapaxes(1, 2)
            shares -= shares.max(axis=-1, keepdims=True)
            numpy.exp(shares, out=shares)
            mixed.append(shares @ values[:, span] / shares.sum(axis=-1, keepdims=True))
        return numpy.concatenate(mixed, axis=1).swapaxes(0, 1).reshape(state.shape)

    def _dense(self, state: Any, name: str) -> Any:
        result = state @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalize(self, state: Any, name: str) -> Any:
        state -= state.mean(axis=-1, keepdims=True)
        state /= numpy.sqrt((state * state).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return state * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Any) -> Any:
    """The usual approximation by tanh, since numpy has no erf. It works in place, which is much quicker."""
    result = x * x
    result *= 0.0356774081
    result += 0.7978845608
    result *= x
    numpy.tanh(result, out=result)
    result += 1
    result *= x
    result *= 0.5
    return result


class Encoder(Protocol):
    #: How much of a text the model reads.
    most_tokens: int

    def encode(self, texts: list[str]) -> Any:
        """A row of length 1 for each text."""


@cache
def load(model: Model) -> Encoder:
    try:
        return _NumpyEncoder(model) if _is_plain_bert(model.folder) else _TorchEncoder(model)
    except YamemError:
        raise
    except Exception as error:  # for a damaged file, the tokenizers library raises a bare Exception
        raise cannot_load(model.name, error) from error


class _NumpyEncoder:
    def __init__(self, model: Model) -> None:
        self._bert = Bert(model.folder)
        settings = _read(model.folder, "sentence_bert_config.json")
        self._lowers, self._pooling = settings.get("do_lower_case"), _pooling(model.folder)
        self.most_tokens: int = settings.get("max_seq_length") or min(
            _read(model.folder, "tokenizer_config.json").get("model_max_length", 512),
            _read(model.folder, "config.json")["max_position_embeddings"],
        )
        self._tokens = Tokens(model.folder / "tokenizer.json", model.pieces_table, self.most_tokens)

    def encode(self, texts: list[str]) -> Any:
        texts = [text.lower() for text in texts] if self._lowers else texts
        by_token = self._bert.token_vectors(self._tokens.ids(texts))
        vectors = numpy.array([one[0] if self._pooling == "cls" else one.mean(axis=0) for one in by_token])
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)


class _TorchEncoder:
    def __init__(self, model: Model) -> None:
        try:
            import transformers
            from sentence_transformers import SentenceTransformer
        except ImportError:
            needed = missing_extra("semantic-torch")
            raise YamemError(f"The model {model.name} runs only on PyTorch. {needed}") from None
        transformers.logging.disable_progress_bar()  # it would land in the agent's context at each recall
        self._model = SentenceTransformer(str(model.folder), device="cpu")
        self.most_tokens: int = min(self._model.max_seq_length or 512, 512)

    def encode(self, texts: list[str]) -> Any:
        return self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)


def _is_plain_bert(folder: Path) -> bool:
    config = _read(folder, "config.json")
    steps = [module["type"].rpartition(".")[2] for module in _read(folder, "modules.json")]
    return (
        steps in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and _pooling(folder) in ("mean", "cls")
        and not _read(folder, "config_sentence_transformers.json").get("default_prompt_name")
        and all((folder / name).exists() for name in ("tokenizer.json", WEIGHTS))
        and "embeddings.LayerNorm.weight" in read_weights(folder / WEIGHTS)
    )


def _pooling(folder: Path) -> str:
    """Newer models name the mode. Older ones have a flag for each, such as `pooling_mode_cls_token`."""
    settings = _read(folder, "1_Pooling/config.json")
    flags = [key for key, is_set in settings.items() if key.startswith("pooling_mode_") and is_set]
    by_flag = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
    return str(settings.get("pooling_mode") or by_flag.get(" ".join(flags)))


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
