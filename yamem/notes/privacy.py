"""Whether a note is private because it says so, or because the user did. In doubt it is."""

import contextlib
import json
import re
import time
import zlib

from yamem.markdown import keys
from yamem.notes.notebook import Notebook
from yamem.search.compare import subject_words
from yamem.store.settings import user_folder

#: Beside the user's config, since a session may save in another project than the one that it began in.
_PRIVATE_PROMPTS, _KEPT_SECONDS = "private-prompts", 7 * 86400
#: The words must be a remark of their own: "Don't show the team selector" is an ordinary note.
_END = r"(?: please| пожалуйста)?(?=\s*(?:[:.,!;—–)]|- |$))"
_PRIVATE = r"(?:strictly )?(?:private|personal|confidential|личное?|приватное?|конфиденциально)(?: note)?"
_THIS = r"(?:this|it|that|это|этим)(?: one| note)?"
_OTHERS = (
    r"(?:the team|anyone|anybody|(?:the )?others|(?:my |our )?colleagues|(?:the )?repo\w*|git)(?: else)?"
)
_SAYS_PRIVATE = (
    rf"^\W*{_PRIVATE}(?!,){_END}|^privately\b|\b(?:privately|in confidence|запомни {_PRIVATE}){_END}"
    rf"|\b(?:this is|this one is|it's|that's|это|(?:keep|make|mark) {_THIS}) {_PRIVATE}{_END}"
    rf"|\bkeep {_THIS} (?:to yourself|between us|(?:out of|from) {_OTHERS}){_END}"
    rf"|(?:^|[^\w\s] ?|\b(?:is|{_THIS}|remember|note|запомни) )"
    rf"(?:(?:just|only) for me|for (?:me|my eyes) only|только для меня){_END}"
    rf"|\b(?:between (?:us|you and me)|off the record|между нами|по секрету|не для (?:команды|коллег)){_END}"
    rf"|\b(?:don't|do not) (?:share|publish) this{_END}"
    rf"|\b(?:don't|do not) (?:show|tell|share|mention|put) (?:{_THIS} (?:to |with |in |into )?)?{_OTHERS}"
    rf"(?:{_END}| about | that )"
    rf"|\b(?:никому|коллегам|команде) (?:это |об этом )?не (?:показывай|говори|рассказывай){_END}"
)


def private_words(text: str) -> str:
    """The words by which a text asks to stay private, if it does."""
    said = re.search(_SAYS_PRIVATE, text[:2000].casefold().replace("’", "'"), re.M)
    return said[0].strip() if said else ""


def _word_marks(text: str) -> set[int]:
    """Stand for a private prompt on the disk, where none of its words may be kept."""
    return {zlib.crc32(word.encode()) for word in subject_words(text)}


def note_prompt(session: str, typed: str) -> None:
    """From a session's first private prompt on, each prompt gets a line: its marks, or null."""
    file, is_private = user_folder() / _PRIVATE_PROMPTS / (session or "nameless"), bool(private_words(typed))
    with contextlib.suppress(OSError):
        if is_private or file.exists():
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with file.open("a") as log:
                print(json.dumps(sorted(_word_marks(typed)) if is_private else None), file=log)
            for old in file.parent.iterdir():
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()


def privacy_by_words(book: Notebook, text: str) -> keys.Fields:
    if said := private_words(text):
        reason = f'It says "{said}"'
    elif _retells_a_private_prompt(book, text):
        reason = "The user asked in this session to keep something private"
    else:
        return {}
    book.notices.append(f"{reason}, so only you get it. To share it: `yamem set ID private=false`.")
    return {"private": "true"}


def _retells_a_private_prompt(book: Notebook, text: str) -> bool:
    """All that is saved in answer to such a prompt does. Later on, what has some of its words."""
    session = book.store.session_id
    # Some hosts give the agent's shell no session id, so the prompt may be any session's.
    for file in (user_folder() / _PRIVATE_PROMPTS).glob(session or "*"):
        with contextlib.suppress(OSError, ValueError, LookupError):
            prompts = [json.loads(line) for line in file.read_text().splitlines()]
            if session and prompts[-1] is not None:
                return True
            if any(len(_word_marks(text).intersection(marks or ())) > 1 for marks in prompts):
                return True
    return False
