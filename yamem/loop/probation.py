"""Judges an approved change by the first ticks that have read it, and takes it back if they fail."""

from yamem.loop import amendments
from yamem.loop.context import ToolContext
from yamem.loop.model import FATAL, TEMPORARY, FailureKind
from yamem.loop.state import State

#: One failed tick may be chance.
FAILURES_TO_ROLL_BACK = 2
#: These failures come from the server or the account, whatever the agent was told.
_UNRELATED = (FailureKind.ABANDONED, *TEMPORARY, *FATAL)


def note_read(state: State, file: str) -> None:
    if state.trial and state.trial.path.endswith(file):
        state.trial = state.trial._replace(is_read=True)


def after_good_tick(state: State) -> None:
    if state.trial and state.trial.is_read:
        state.trial = None


def after_failure(context: ToolContext, kind: FailureKind) -> bool:
    """Whether the change was rolled back."""
    state = context.state
    if not (state.trial and state.trial.is_read) or kind in _UNRELATED:
        return False
    state.trial = state.trial._replace(failures=state.trial.failures + 1)
    if state.trial.failures < FAILURES_TO_ROLL_BACK:
        return False
    amendments.roll_back(context.memory, state.trial)
    state.news.append(f"The change to {state.trial.path} was rolled back: the ticks that read it failed.")
    state.trial = None
    return True
