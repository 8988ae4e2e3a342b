"""Which model suits the notes' language, and where it is on this machine."""

import contextlib
import hashlib
import json
import re
import sqlite3
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from yamem.errors import YamemError, missing_extra
from yamem.search.terms import STOP_WORDS
from yamem.store.settings import user_config, user_folder

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: Told before a download starts, when nobody has asked the hub yet.
MEGABYTES = {ENGLISH: 91, MULTILINGUAL: 480}
#: The English model ranks English better, but ranks other languages worse than words alone do.
MOST_FOREIGN_SHARE = 0.05
_SAMPLED_PASSAGES, _SAMPLED_CHARACTERS = 100, 300
#: The most frequent words of other languages in Latin script, without those that English or code also has.
_FOREIGN_WORDS = frozenset(
    """
    aan aber al als auch auf aus avec bei bir bu che ciò como con dan dans das dass degli dei del della
    dem den der des det diese dla du een ein eine einem einen elle est esta este et ett het ich il ile ist
    jak jest la las le les los mit nach nicht nie niet nous och oder og om ou para pas pero por pour
    pourquoi quand que qui sich sie sind sono sont sur tidak uma una und une untuk van von voor vous wann
    warum wenn werden wie wir wird wo yang zijn zu zum zur
    """.split()
)
#: Words that stand alone, so that no part of a path, an option or an address counts.
_WORD = re.compile(r"(?<![\w/.=-])[^\W\d_]+(?![\w/=-]|\.\w)")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]{2,}")


class Model(NamedTuple):
    name: str
    folder: Path
    #: Changes with the model's files, whose vectors cannot be compared with the earlier ones.
    version: str

    @property
    def pieces_table(self) -> Path:
        return _record_file(self.name).with_suffix(".db")


def cannot_load(name: str, cause: object) -> YamemError:
    reason = str(cause).strip().partition("\n")[0].rstrip(".")
    return YamemError(
        f"Cannot load the model {name}: {reason}. Check the network and `semantic_model` in your config, "
        "or set `semantic: false`."
    )


def is_installed() -> bool:
    return all(map(find_spec, ("numpy", "tokenizers", "huggingface_hub")))


def choose(passages: Collection[str], multilingual: bool) -> str:
    """The user's own model, or else the one that suits the languages of the notes."""
    if not is_installed():
        raise missing_extra("semantic")
    if own := user_config().get("semantic_model"):
        return str(own)
    sample = list(passages)[:: len(passages) // _SAMPLED_PASSAGES or 1]
    foreign = sum(not is_english(text[:_SAMPLED_CHARACTERS]) for text in sample)
    return MULTILINGUAL if multilingual or foreign > MOST_FOREIGN_SHARE * len(sample) else ENGLISH


def short_hash(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def find(name: str) -> Model | None:
    """The model, if it needs no download. This never uses the network."""
    # The hub's library takes longer to import than a recall takes, so its answer is recorded.
    with contextlib.suppress(OSError, ValueError, TypeError):
        folder, version = json.loads(_record_file(name).read_bytes())
        if version == _version(Path(folder)):
            return Model(name, Path(folder), version)
    local = Path(name).expanduser()
    if local.is_dir():
        return record(name, local.resolve())
    if local.is_absolute() or name.startswith("."):
        raise cannot_load(name, "there is no such folder")
    from yamem.search.semantic.download import downloaded

    try:
        folder = downloaded(name)
    except ValueError as error:
        raise cannot_load(name, error) from error
    return record(name, folder) if folder else None


def record(name: str, folder: Path) -> Model:
    """Prepare a model for quick loading. Where nothing can be written, it loads the slow way."""
    from yamem.search.semantic.tokens import write_table

    model = Model(name, folder, _version(folder))
    with contextlib.suppress(OSError, ValueError, sqlite3.OperationalError):
        _record_file(name).parent.mkdir(parents=True, exist_ok=True)
        write_table(folder / "tokenizer.json", model.pieces_table)
        _record_file(name).write_text(json.dumps([str(folder), model.version]), encoding="utf-8")
    return model


def _record_file(name: str) -> Path:
    """It is in the user's folder, because a cloned project must not choose which model is loaded."""
    local = Path(name).expanduser()
    return user_folder() / "models" / f"{short_hash(str(local.resolve()) if local.is_dir() else name)}.json"


def _version(folder: Path) -> str:
    stats = ((file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file())
    return short_hash(repr([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]))


def is_english(text: str) -> bool:
    """Also true for a text with no sign of any language, such as a command or a name.

    This wants more evidence than `search/latin.py` does, because a wrong guess starts a large download.
    """
    foreign, english = 2 * len(_OTHER_SCRIPT.findall(text)), 0
    for word in _WORD.findall(text):
        english += len(word) > 1 and word.isascii() and word.lower() in STOP_WORDS
        # A capital letter suggests a name, and English notes have names with accents too.
        foreign += word.lower() in _FOREIGN_WORDS or (word.islower() and not word.isascii())
    return foreign < max(2, english)
