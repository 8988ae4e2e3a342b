"""`yamem sync`: the memory itself, then each bank. If one fails, the others are still synced."""

import contextlib
import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from yamem import secrets
from yamem.errors import YamemError
from yamem.markdown.entry import Level, Problem
from yamem.notes.freshness import contradictions
from yamem.notes.notebook import Notebook
from yamem.store import files, locate
from yamem.store.history import SHARES
from yamem.store.last_sync import Synced, SyncState, keep_results
from yamem.store.store import Store
from yamem.sync import banks, folder_bank, held_back, leak_check, pre_push, team_copy, tracked
from yamem.sync.banks import BankKind
from yamem.sync.clone import Clone, HistoryRewritten
from yamem.sync.remote_errors import Offline

if TYPE_CHECKING:
    from yamem.sanitizer.sanitizer import Sanitizer

LOCK_SECONDS = 90


def sync(book: Notebook, allow_deletions: bool = False, automatic: bool = False) -> list[Synced]:
    """Wake and sleep run an `automatic` sync. It pushes no bank, and commits a tracked memory only if
    the `commit` setting is on.
    """
    store = book.store
    steps: dict[str, Callable[[], str]] = {"memory": partial(_sync_memory, book, allow_deletions, automatic)}
    for bank in banks.list_banks(store):
        if bank.kind == BankKind.UNAPPROVED:  # not to trust a teammate's bank is a choice, and no failure
            steps[f"bank {bank.name}"] = partial("skipped. {}".format, banks.not_approved(bank))
        elif bank.kind != BankKind.PLAIN:
            steps[f"bank {bank.name}"] = partial(sync_bank, book, bank, not automatic, allow_deletions)
    with one_at_a_time(store):
        results = [_attempt(name, step) for name, step in steps.items()]
    keep_results(store, results)
    return results


def one_at_a_time(store: Store) -> contextlib.AbstractContextManager[None]:
    refusal = "Another sync of this memory is still running. Try again when it ends."
    return files.lock(store.local("sync.lock"), LOCK_SECONDS, refusal)


def _attempt(name: str, step: Callable[[], str]) -> Synced:
    try:
        return Synced(name, SyncState.OK, step())
    except Offline as error:
        return Synced(
            name,
            SyncState.OFFLINE,
            secrets.mask(f"offline; notes are kept here and will sync later ({error})"),
        )
    except (YamemError, OSError) as error:
        state = SyncState.UNCONFIRMED if isinstance(error, leak_check.MassDeletion) else SyncState.REFUSED
        return Synced(name, state, secrets.mask(str(error)))


def _sync_memory(book: Notebook, allow_deletions: bool, automatic: bool) -> str:
    store = book.store
    if locate.is_team_memory(store.root):
        disputed = len(contradictions(book))
        try:
            done = Clone(
                book, "", leak_check.scan_for_secrets, tracked.SECRET_REMEDY, "", allow_deletions
            ).sync()
        except HistoryRewritten:
            team_copy.give_up(store)
            raise
        if len(contradictions(book)) > disputed:
            done += "; some notes now contradict each other (`yamem review`)"
        return done + held_back.about_ignored(store)
    if automatic and not store.settings.commit:
        return "left for you to commit"
    healed = []
    if not automatic:
        tracked.register_driver(store)
        healed = tracked.heal(book)
    done = tracked.commit(book, allow_deletions) + held_back.about_ignored(store)
    return f"resolved {', '.join(healed)}; {done}" if healed else done


def scanner(book: Notebook) -> leak_check.Scanner:
    """The whole sanitizer, loaded only once there is something to scan."""

    @cache
    def sanitizer() -> "Sanitizer":
        from yamem.sync.private_terms import sanitizer_for

        return sanitizer_for(book)

    def scan(text: str) -> list[tuple[int, str, str]]:
        if not text:
            return []
        result = sanitizer().sanitize(text)
        # A person has read the copy in which these were kept.
        answers = (
            json.loads(file.read_bytes() or "{}") for file in book.store.history_folder.glob(f"{SHARES}/*")
        )
        kept = {key for one in answers for key, is_private in one.get("doubts", {}).items() if not is_private}
        # An amount or an id does not stop a push, because no config remembers the answer about one.
        words = [doubt for doubt in result.doubts if doubt.kind == "name" and doubt.key not in kept]
        return [
            *((found.line, found.kind, text[found.start : found.end]) for found in result.findings),
            *((doubt.line, f"the doubtful word `{doubt.value}`", doubt.key) for doubt in words),
        ]

    return scan


def sync_bank(book: Notebook, bank: banks.Bank, push: bool, allow_deletions: bool = False) -> str:
    store = book.store
    if bank.kind == BankKind.UNAPPROVED:
        raise banks.not_approved(bank)
    if bank.kind == BankKind.FOLDER:
        return folder_bank.sync_folder(book, bank, scanner(book), push, allow_deletions)
    if not (store.root / bank.path / ".git").exists():
        banks.make_clone(store, bank.path, bank.url)
    pre_push.guard_pushes(store, bank)
    return Clone(book, f"{bank.path}/", scanner(book), banks.REMEDY, bank.author, allow_deletions).sync(push)


def unshared_findings(book: Notebook) -> Iterator[Problem]:
    """Private details that were typed into a bank by hand, for which a sync would refuse to push."""
    scan = scanner(book)
    for bank in banks.list_banks(book.store):
        for leak in leak_check.leaks_in(scan, *banks.unsent(book.store, bank)):
            where = "a" if leak.line else "the name of a"
            message = f"Something private ({leak.kind}) is in {where} shared file"
            remedy = "Replace it as `yamem sanitize` does"
            yield Problem(f"{bank.path}/{leak.where}", leak.line or 1, Level.ERROR, message, remedy)
