"""Cursor's rules: .mdc files whose front matter says when each applies, or an older .cursorrules file."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Source, SourcePage
from yamem.markdown import edit, keys
from yamem.markdown.entry import EntryType, Role
from yamem.markdown.parse import parse
from yamem.markdown.places import Place

_OLDER_FILE = ".cursorrules"
_FOLDER = "/.cursor/rules/"


def _is_rule(source: Source, path: str) -> bool:
    in_rules_folder = _FOLDER in (source.root / path).as_posix() and path != "README.md"
    return path == _OLDER_FILE or path.lower().endswith(".mdc") or in_rules_folder


def matches(source: Source) -> bool:
    return any(_is_rule(source, path) for path in source.paths)


def places(project: Path) -> list[Path]:
    return [project / ".cursor/rules", project / _OLDER_FILE]


def read(source: Source) -> Items:
    for path in [_OLDER_FILE] if source.paths == [_OLDER_FILE] else source.markdown:
        if _is_rule(source, path):
            yield _rule(source, path)
        else:
            yield from markdown_files.read_file(source, path)


def _rule(source: Source, path: str) -> SourcePage:
    """A rule stays whole, because its bullets may mean the opposite without "Never do these:" above them."""
    page = markdown_files.page(
        source, path, "cursorrules" if path == _OLDER_FILE else "", type=EntryType.RULE.value
    )
    doc = parse(_with_plain_links(source, path), path, Place(Role.TOPIC))
    globs = _globs(doc.header.fields.get("globs", ""))
    if path == _OLDER_FILE or keys.is_true(doc.header.fields.get("alwaysapply")):
        applies = {"pin": "true"}
    else:
        applies = {"when": "\n".join(f"path {glob}" for glob in globs if glob[0] != "!")}
        if excluded := ", ".join(glob for glob in globs if glob[0] == "!"):
            source.notices.append(f"{path}: a trigger cannot exclude files, so {excluded} has no effect.")
    if not doc.header.unclosed:
        # Cursor writes `globs: *.ts`, which is not valid YAML.
        doc = edit.set_header(doc, {"globs": "", "alwaysapply": ""})
    # A pin or a trigger holds for one entry, so each section needs its own.
    sections = {n: applies for n, block in enumerate(doc.blocks) if n or not block.is_preamble}
    if doc.blocks and 0 not in sections:
        page.fields |= applies
    page.text = edit.set_fields_of_all(doc, sections).text
    return page


def _with_plain_links(source: Source, path: str) -> str:
    """The rule's text. Cursor's own `[name](mdc:src/a.ts)` links start at the project's folder."""
    _, found, inside = (source.root / path).as_posix().rpartition(_FOLDER)
    if not found:
        return source.text(path)
    to_project = posixpath.relpath("/", posixpath.dirname(_FOLDER + inside))
    return re.sub(r"\]\(mdc:(https?:)?", lambda link: f"]({link[1] or to_project + '/'}", source.text(path))


def _globs(typed: str) -> list[str]:
    """Cursor writes `*.ts,*.tsx`. People also write a list, quotes, and `*.{ts,tsx}`."""
    if typed.startswith("[") and typed.endswith("]"):
        typed = typed[1:-1]
    parts = re.findall(r"(?:\{[^{}]*\}|[^,\n])+", typed)
    globs = (glob.strip(" \"'") for part in parts for glob in re.split(r"(?:^| )- ", part))
    wanted = (glob for glob in globs if glob not in ("", "null"))
    return list(dict.fromkeys(one for glob in wanted for one in _expand_braces(glob) if one))


def _expand_braces(glob: str, levels: int = 3) -> Iterator[str]:
    if not levels or not (braces := re.search(r"\{([^{}]*)\}", glob)):
        yield glob
        return
    for choice in braces[1].split(","):
        yield from _expand_braces(glob[: braces.start()] + choice.strip() + glob[braces.end() :], levels - 1)


FORMAT = Format("Cursor rules", matches, read, places, stands_for_project=False)
