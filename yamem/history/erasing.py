"""Erases a note's words from a history, its inbox and its copies of handoffs."""

import re
from pathlib import Path

from yamem.markdown.entry import Entry
from yamem.notes.notebook import Notebook
from yamem.store import files, history, proposals
from yamem.store.history import Kind, Record

#: An account's number or an address is private in whatever sentence it stands.
_IDENTIFIER = r"\d{7,}|[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
#: A shorter text may stand in a note by chance.
FEWEST_WORDS = 4
BLANK = "<ERASED>"


class Erased:
    """What was erased. Only its own words count: what merely resembles it is left alone."""

    def __init__(self, text: str, quote: str, is_piece: bool) -> None:
        """`is_piece` means that the user gave these words to find the records that must go."""
        self._fewest = 1 if is_piece else FEWEST_WORDS
        self._wordings = [_words(one) for one in (text, quote) if _words(one).strip()]
        self._identifiers = set(re.findall(_IDENTIFIER, text))

    def is_told_in(self, text: str) -> bool:
        """Whether a text says it, or is the greater part of it."""
        words = _words(text)
        is_long = len(words.split()) >= FEWEST_WORDS
        return any(
            wording == words
            or (wording in words and len(wording.split()) >= self._fewest)
            or (is_long and words in wording and 2 * len(words) > len(wording))
            for wording in self._wordings
        )

    def blanked(self, text: str) -> str:
        """A few words may also stand in a sentence about something else, which stays."""
        for wording in self._wordings:
            text = re.sub(r"(?i)\b{}\b".format(r"\W+".join(wording.split()[:20])), BLANK, text)
        return re.sub(_IDENTIFIER, lambda found: BLANK if found[0] in self._identifiers else found[0], text)


def _words(text: str) -> str:
    """With a space at each end, so that one is found in another only as whole words."""
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])


def erase_traces(top: Path, erased: Erased) -> int:
    """`top` is a `Store.history_folder`. Returns how many records and proposals were changed."""
    count = 0
    for file in (
        file for day in (*history.day_folders(top), top / history.COMMITS) for file in day.glob("*.txt")
    ):
        records = history.parse(history.text_of(file))
        left = [_without(record, erased) for record in records]
        if changed := sum(kept != [record] for kept, record in zip(left, records, strict=True)):
            files.replace(file, history.as_bytes(record for kept in left for record in kept))
            history.discard_indexes(top)
            count += changed
    for file in proposals.files_in(top):
        proposal = proposals.load(file)
        texts = [proposal.text, proposal.quote, *proposal.fields.values()] if proposal else []
        if any(erased.is_told_in(text) or erased.blanked(text) != text for text in texts):
            proposals.settle_in(top, file.stem)
            count += 1
    for file in top.glob(f"{history.HANDOFFS}/*.json"):
        texts = [kept.text, *kept.fields.values()] if (kept := history.kept_handoff(file)) else []
        if any(erased.is_told_in(text) or erased.blanked(text) != text for text in texts):
            file.unlink()
            count += 1
    return count


def _without(record: Record, erased: Erased) -> list[Record]:
    """A mark stays in the place of what goes, so that an import does not bring it back."""
    mark = Record(record.at, Kind.ERASED, record.mark)
    if record.kind is not Kind.ERASED and (
        erased.is_told_in(record.text) or erased.is_told_in(record.detail)
    ):
        return [mark]
    blanked = record._replace(text=erased.blanked(record.text), detail=erased.blanked(record.detail))
    return [record] if blanked == record or record.kind is Kind.ERASED else [mark, blanked]


def find_trace(book: Notebook, reference: str) -> Entry | None:
    """The proposal or record with this id, or else a stand-in for a piece of text that a record has."""
    reference, top = reference.strip().strip("[]"), book.store.history_folder
    for proposal in proposals.read(book.store):
        if proposal.id == reference:
            return proposal.as_entry()
    for file in top.glob(f"{history.HANDOFFS}/*.json"):
        if (kept := history.kept_handoff(file)) and kept.id == reference:
            return kept
    for file in history.all_files(book.store):
        for entry in history.entries_in(top, file.relative_to(top).as_posix()):
            if entry.id != reference and len(reference) > 3 and _words(reference) in _words(entry.text):
                entry.text = entry.title = reference
            if reference in (entry.id, entry.text):
                return entry
    return None
