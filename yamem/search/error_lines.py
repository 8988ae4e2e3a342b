"""Finds the lines of a command's output that say what went wrong."""

import errno
import re

MOST_LINES = 8
_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|denied|refus|reject|forbid|unauthori|invalid|unable|cannot|can't"
    r"|could ?n[o']t|\bnot\b|\bno (?:such|space|module)|unknown|unexpected|missing|mismatch|conflict|expired"
    r"|exceed|timed? ?out|too (?:many|l)|out of|killed|fault|emerg|already|\berr\b|^e\b"
    r"|insufficient|data race|deadlock|ошибк|сбой|отказ|невозможно|неверн|\bне "
)
_FAILURE = (
    r"(?i)(?:error|exception)\b(?:\[\w+\])?[: !]|\b(?:fatal|failed|failure|panic|denied|refused"
    r"|unable to|cannot|could not|not found|no such|timed out|emerg|ошибка|не удалось|отказано|невозможно)\b"
)
#: Stack frames and the summaries of builds and test runs, which are alike for every error.
_ROUTINE = (
    r'(?i)traceback \(|file ".*", line|at \S+.*:\d+|raise |\W*\d+ (?:failed|errors?|passed)|make.*\*\*\* \['
    r"|(?:failure: )?build failed(?: in| with an|\W*$)|.{0,30}(?:exit (?:code|status) \d+\W*$|-> quit$)"
    r"|> task \S+ failed$|execution failed for task \S+$|\W*elifecycle "
)
#: Paths, addresses and hashes differ each time that an error comes.
_VARYING = r"""(?<![^\s"'(])(?![a-z]+/[a-z]+ )[^\s"'(]*[/\\@][^\s"')]*|\b(?=[a-f-]*\d)[\da-f-]{7,}\b"""


def printed_trouble(output: str, surely_failed: bool) -> list[str]:
    """The lines that say what went wrong, as printed. The last lines of a sure failure are among them."""
    lines = [line.strip()[:400] for line in output.splitlines() if re.search(r"[^\W\d]{2}", line)]
    lines = [line for line in lines if not re.compile(_ROUTINE).match(line)]
    # A usage line is printed with each of a program's complaints, so it counts only if it stands alone.
    lines = [line for line in lines if not line.lower().startswith("usage: ")] or lines
    found = [
        *(line for line in lines if re.compile(_TROUBLE).search(line)),
        *(lines[-2:] if surely_failed else ()),
    ]
    found = list({re.sub(r"\d+", "", re.compile(_VARYING).sub(" ", line)): line for line in found}.values())
    return found if len(found) <= MOST_LINES else found[: MOST_LINES // 2] + found[-MOST_LINES // 2 :]


def codes_in(text: str) -> set[str]:
    """The names that stand for one error each, such as ENOSPC, ORA-01555 or 0x80070070."""
    system = set(re.findall(r"\bE[A-Z]+\b", text)).intersection(errno.errorcode.values())
    return system.union(re.findall(r"\b(?:0x[\dA-Fa-f]{4,}|[A-Z]+-?\d{3,})\b", text))


def sounds_failed(output: str) -> bool:
    """For a host that does not say how a command ended."""
    return bool(
        re.compile(_FAILURE).search(
            re.sub(r"(?i)\b(?:0|no) (?:errors?|fail\w+)|(?:errors?|fail\w+)[=:] ?0", "", output)
        )
    )
