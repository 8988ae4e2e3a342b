"""Whether a note is private because it says so, or because the user did. In doubt it is."""

import re
import zlib

from yamem.markdown import keys
from yamem.notes.notebook import Notebook
from yamem.search.compare import subject_words
from yamem.store.sessions import Event

#: The words must be a remark of their own: "Don't show the team selector" is an ordinary note.
_CLAUSE_END = r"(?=\s*(?:[:.!;—–)]|- |$))"
_ADJECTIVE = (
    r"(?:strictly )?(?:private|personal|confidential|лично|личное|приватно|приватное|конфиденциально)"
)
_OTHERS = r"(?:the team|anyone|anybody|(?:the )?others|(?:my |our )?colleagues)(?: else)?"
_SAYS_PRIVATE = (
    rf"(?:^\W*|\b(?:this is|this one is|it's|that's|это) ){_ADJECTIVE}(?: note)?{_CLAUSE_END}|^privately\b"
    rf"|\bkeep (?:this|it|that)(?: one| note)? (?:{_ADJECTIVE}|to yourself|between us|out of git)"
    rf"(?:{_CLAUSE_END}|,)"
    rf"|\b(?:(?:just|only) for me|for (?:me|my eyes) only|between (?:us|you and me)|off the record"
    rf"|только для меня|между нами|по секрету|не для команды)(?:{_CLAUSE_END}|,)"
    rf"|\b(?:don't|do not) (?:show|tell|share|mention) (?:(?:this|it|that) (?:to |with )?)?{_OTHERS}"
    rf"(?:{_CLAUSE_END}|,| about | that )"
    rf"|\b(?:никому|коллегам|команде) (?:это |об этом )?не (?:показывай|говори|рассказывай)"
    rf"(?:{_CLAUSE_END}|,)"
)


def private_words(text: str) -> str:
    """The words by which a text asks to stay private, if it does."""
    said = re.search(_SAYS_PRIVATE, text[:2000].casefold().replace("’", "'"), re.M)
    return said[0].strip() if said else ""


def word_marks(text: str) -> list[int]:
    """Stand for a private prompt in the session's log, which must keep none of its words."""
    return sorted(zlib.crc32(word.encode()) for word in subject_words(text))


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
    store = book.store
    if store.session.last.get(Event.PROMPT, {}).get("private"):
        return True
    # Some hosts give the agent's shell no session id, so the prompt may be in the latest session's log.
    sessions = [store.session] if store.session_id else store.recent_sessions[:2]
    prompts = (marks for session in sessions for marks in session.private_prompts)
    return any(len(marks.intersection(word_marks(text))) > 1 for marks in prompts)
