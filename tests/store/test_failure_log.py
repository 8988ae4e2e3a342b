"""A failure leaves a traceback, and no text of a note."""

import json
import subprocess
import sys

from conftest import as_json, yamem

from yamem.store import failure_log

#: Runs yamem with one function replaced by a fault whose message quotes the note.
BROKEN = """
import sys, time
from yamem.__main__ import main
from yamem.search.index import Index
def fault(*_):
    {}
Index.select = fault
main()
"""
RAISES = "raise KeyError(sys.argv[-1] + 'Zor' + 'blat')"


def run_broken(fault, *args):
    payload = json.dumps({"session_id": "s", "prompt": "Zorblat salary"}).encode()
    return subprocess.run(
        [sys.executable, "-c", BROKEN.format(fault), *args], input=payload, capture_output=True
    )


def test_a_failed_hook_and_a_failed_command_are_logged_and_status_points_there(memory):
    assert as_json("status")["last_failure"] == ""
    assert run_broken(RAISES, "hook", "claude", "prompt").returncode == 0
    failed = run_broken(RAISES, "remember", "Zorblat salary")
    assert str(failure_log.log_file()) in failed.stderr.decode()
    log = failure_log.log_file().read_text()
    assert "yamem hook claude prompt (yamem 1." in log
    assert "yamem remember (yamem 1." in log
    assert log.count("in fault\nKeyError") == 2
    assert "Zorblat" not in log
    assert str(failure_log.log_file()) in yamem("status").stdout


def test_a_stalled_hook_leaves_before_its_work_ends_and_says_where_it_was(memory, monkeypatch):
    monkeypatch.setenv("YAMEM_DEBUG", "1")
    # The work would answer after the host's 10 seconds, so a later deadline would let it print.
    done = run_broken("time.sleep(10); print('too late', flush=True)", "hook", "claude", "prompt")
    assert (done.returncode, done.stdout) == (0, b"")
    assert "in fault\nStopped at the deadline" in done.stderr.decode().replace("\r", "")
    assert "Stopped at the deadline" in failure_log.log_file().read_text()


def test_the_log_stays_small(memory):
    failure_log.log_file().parent.mkdir(parents=True, exist_ok=True)
    failure_log.log_file().write_text("x" * 200_000)
    run_broken(RAISES, "status")
    assert failure_log.log_file().stat().st_size < 5000
    assert failure_log.log_file().with_suffix(".log.1").stat().st_size == 200_000
