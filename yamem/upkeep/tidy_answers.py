"""Carries out an agent's answer to a tidy's batch. What loses nothing is done, and the rest is proposed."""

import contextlib
import json
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any, TypedDict

from yamem import secrets
from yamem.budget import clip_characters, one_line
from yamem.errors import YamemError
from yamem.markdown import keys
from yamem.markdown.entry import Entry, EntryType, Role
from yamem.notes import diary, filing, moves
from yamem.notes.arguments import as_text
from yamem.notes.notebook import Notebook
from yamem.notes.transaction import Transaction
from yamem.session.topic_map import LONGEST_DESCRIPTION
from yamem.store import proposals
from yamem.store.proposals import Proposal, ProposalKind
from yamem.store.store import Store

#: For each key of an answer: what its value is, and what each member of that is.
_SHAPES: dict[str, tuple[Any, type]] = {
    "file": (dict, list),
    "describe": (dict, str),
    "keep": (list, str),
    "both_hold": (list, list),
    "propose": (list, dict),
}


class Tidied(TypedDict):
    #: The diary entry that has the details.
    id: str
    #: How many notes were filed, and how many topics described.
    filed: int
    described: int
    #: The ids of the proposals that now wait in the inbox.
    proposals: list[str]
    #: Each part of the answer that was left out, and why.
    skipped: list[str]


def read_answer(reply: str) -> dict[str, Any]:
    """Models put fences and remarks around their JSON."""
    for start in re.finditer(rf'\{{\s*(?:"(?:{"|".join(_SHAPES)})"|\}})', reply):
        with contextlib.suppress(ValueError, RecursionError):
            return dict(json.JSONDecoder().raw_decode(reply, start.start())[0])
    raise YamemError(
        f"Nothing was changed: the answer is no JSON object with keys such as {', '.join(_SHAPES)}."
    )


def carry_out(book: Notebook, answer: Mapping[str, Any], allowed: Container[str] | None = None) -> Tidied:
    """One change, which one `undo` takes back. If `allowed` is given, other ids are skipped."""
    for key, value in answer.items():
        outer, inner = _SHAPES.get(key, (type(None), object))
        if not isinstance(value, outer) or not all(
            isinstance(one, inner) for one in (value.values() if isinstance(value, dict) else value)
        ):
            raise YamemError(f"Nothing was changed: `{key}` does not have the form that `yamem tidy` shows.")
    with Transaction(book, "tidy") as tx:
        work = _Work(tx, allowed)
        work.mark_pairs(answer.get("both_hold", ()))
        waiting = [one for wish in answer.get("propose", ()) if (one := work.proposal(wish))]
        for name, ids in answer.get("file", {}).items():
            work.file(name, ids)
        for name, description in answer.get("describe", {}).items():
            work.describe(name, description)
        work.settled += (
            name for name in answer.get("keep", ()) if tx.files_called(name) or work.notes([name])
        )
        done = Tidied(
            id="",
            filed=work.filed,
            described=work.described,
            proposals=[one.id for one in waiting],
            skipped=work.skipped,
        )
        fields = {"type": EntryType.TIDY, "settled": ", ".join(dict.fromkeys(work.settled))}
        done["id"] = diary.log(
            tx, "\n".join([summed_up(tx.store, [done]), "", *work.details]).strip(), fields
        ).id
        tx.edited.append(done["id"])  # so that `undo` can find this change later
    done["proposals"] = [proposal.id for proposal in waiting if proposals.write(book.store, proposal)]
    return done


def summed_up(store: Store, tidies: list[Tidied]) -> str:
    counts = zip(*((one["filed"], one["described"], len(one["proposals"])) for one in tidies), strict=True)
    return store.say("Notes filed: {}. Topics described: {}. Proposals: {}.", *map(sum, counts))


class _Work:
    def __init__(self, tx: Transaction, allowed: Container[str] | None) -> None:
        self.tx, self.allowed = tx, allowed
        self.filed = self.described = 0
        self.settled, self.skipped, self.details = list[str](), list[str](), list[str]()
        self._moved: set[str] = set()
        #: The file that each topic's notes went to. It is the private one only if all of them are private.
        self._paths: dict[str, str] = {}

    def notes(self, ids: list[object]) -> list[Entry]:
        found = {
            id: self.tx.by_id(id) if self.allowed is None or id in self.allowed else None
            for id in map(str, ids)
        }
        usable = {id: e for id, e in found.items() if e and e.role in (Role.FACTS, Role.TOPIC) and not e.bank}
        self.skipped += (
            f"{secrets.mask(id[:40])} is no note of this batch." for id in found.keys() - usable.keys()
        )
        return list(usable.values())

    @contextlib.contextmanager
    def _or_skipped(self) -> Iterator[None]:
        """One bad name or text must not cost the whole answer."""
        try:
            with self.tx.all_or_nothing():
                yield
        except YamemError as error:
            self.skipped.append(str(error))

    def mark_pairs(self, pairs: list[list[object]]) -> None:
        for notes in (notes for notes in map(self.notes, pairs) if len(notes) == 2):
            with self._or_skipped():
                shared, other = sorted(notes, key=lambda note: note.private)
                moves.stamp(self.tx, shared)
                known = moves.reread(self.tx, other)[1].entry.stored.get("holds-with")
                moves.update(self.tx, other, {"holds-with": ", ".join([*keys.items(known), shared.id])})

    def file(self, name: str, ids: list[object]) -> None:
        if notes := [note for note in self.notes(ids) if note.id not in self._moved]:
            with self._or_skipped():
                moved = filing.move(self.tx, notes, name, "", keep_rules=False)
                self._moved.update(note.id for note in notes)
                self._paths[name] = min(moved, key=lambda note: note.private).path
                self.filed += len(notes)
                if shared := [
                    f"[{e.id}]{' (was a rule)' * (e.type == EntryType.RULE)}" for e in notes if not e.private
                ]:
                    sources = ", ".join(sorted({e.path for e in notes if not e.private}))
                    self.details.append(f"To {name}, from {sources}: {' '.join(shared)}")

    def describe(self, name: str, description: str) -> None:
        with self._or_skipped():
            paths = (filing.topic_path(self.tx, name, private) for private in (False, True))
            if not (path := self._paths.get(name) or next((one for one in paths if self.tx.read(one)), "")):
                raise YamemError(f"There is no topic {name} to describe.")
            filing.describe(
                self.tx, path, clip_characters(one_line(as_text(description)), LONGEST_DESCRIPTION)
            )
            self.described += 1

    def proposal(self, wish: dict[str, Any]) -> Proposal | None:
        named = wish.get("replaces") or [wish.get("retires")]
        notes = self.notes(named if isinstance(named, list) else [named])
        if not notes or len({(note.scope, note.private) for note in notes}) > 1:
            return None
        ids, whole = ", ".join(note.id for note in notes), moves.reread(self.tx, notes[0])[1].entry
        fields = {
            "derived-from": ids,
            "retires" if "retires" in wish else "replaces": ids,
            "scope": whole.scope,
        }
        if guard := one_line(str(wish.get("guard") or "")):
            fields |= {"when": f"command {secrets.mask(guard)}", "guard": "true"}
        text = secrets.mask(str(wish.get("text") or whole.text).strip())
        self.settled += (note.id for note in notes)
        id = proposals.id_for(ProposalKind.DISTILLED, f"{ids} {sorted(fields)}")
        fields = {key: value for key, value in fields.items() if value}
        today, seen = str(self.tx.store.today), proposals.mark_of(notes)
        return Proposal(id, ProposalKind.DISTILLED, text, text, today, "tidy", fields, seen)
