"""Other tools' front matter, turned into the YAML and the values that yamem reads.

A value that yamem cannot use, such as `created: {{date}}`, is kept under `original-KEY`. So no word
is lost, and `yamem check` still passes.
"""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

from yamem.markdown import edit, front_matter, keys, task_file
from yamem.markdown.document import Document
from yamem.markdown.front_matter import read_header
from yamem.notes.arguments import fault_in

#: Eleventy names the language after the first rule, and Hexo puts JSON between `;;;` lines.
_NAMED_FENCES = re.compile(r"\A(?:--- ?(toml|json|yaml)|;;;)[ \t]*\n(.*?)\n(?:---|;;;)[ \t]*$", re.S | re.M)
#: Below the front matter, a line such as `- when: tomorrow` is more likely a sentence, and is left alone.
PROSE_KEYS = ("certainty", "when", "weight")


class _TomlHandler(BaseHandler):
    """python-frontmatter's own needs one more TOML library."""

    FM_BOUNDARY = re.compile(r"^\+{3,}\s*$", re.M)

    def load(self, fm: str) -> dict[str, Any]:
        return tomllib.loads(fm)


def as_yaml(text: str) -> tuple[str, str]:
    """The text with its TOML or JSON header rewritten as YAML, and a notice if the header is broken.

    A YAML header that yamem can read is left as it was typed. python-frontmatter would reject
    `title: Fix: x`, and would read `14:05` as 845.
    """
    start = re.sub(r"\A\{(.+)\}[ \t]*$", r"{\n\1\n}", text.lstrip(), flags=re.M)  # JSON on one line
    start = _NAMED_FENCES.sub(_with_usual_fences, start)
    lines = start.split("\n")
    length = read_header(lines).length
    has_quoted_keys = any(re.match(r"""["'][\w-]+["'] *:""", line) for line in lines[:length])
    if length and not has_quoted_keys:
        return start, ""
    if not (handler := frontmatter.detect_format(start, [YAMLHandler(), JSONHandler(), _TomlHandler()])):
        return text, ""
    typed = start
    try:
        typed, body = handler.split(start)
        data = front_matter.load(typed) if isinstance(handler, YAMLHandler) else handler.load(typed)
        data = json.loads(json.dumps(data, default=str))
    except (ValueError, LookupError, TypeError, RecursionError, front_matter.BadYaml):
        if re.search(r"(?i)\bprivate\W*[=:]", typed):
            return (
                f"---\nprivate: true\n---\n{text}",
                "its header is broken and may say `private`, so it is private.",
            )
        return text, "its TOML header is broken, so it is kept as text." if start[0] == "+" else ""
    if not data or not isinstance(data, dict):
        return text, ""
    header = yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=2**30)
    return f"---\n{header}---\n" + body.removeprefix("\n"), ""


def _with_usual_fences(found: re.Match[str]) -> str:
    language, typed = found.groups()
    if language in ("toml", "yaml"):
        fence = "+++" if language == "toml" else "---"
        return f"{fence}\n{typed}\n{fence}"
    members = typed.strip()[1:-1] if typed.lstrip().startswith("{") else typed
    return "{\n" + members.replace("\n}", "\n }") + "\n}"


def as_text(value: object) -> str:
    """A JSON or YAML value as the text of a field."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_unusable(key: str, value: str) -> bool:
    # A doubtful `private` keeps its name, so that `check` asks the user to decide.
    return bool(value) and key != "private" and bool(fault_in(task_file.our_key(key), value))


def set_aside(
    doc: Document, id_exists: Callable[[str], bool], id_is_taken: Callable[[str], bool]
) -> Document:
    """The page with such fields renamed, along with ids that are taken and links to ids that do not exist."""

    def means_something_else(key: str, value: str) -> bool:
        if key in keys.LINKS:
            return not all(map(id_exists, keys.items(value)))
        return is_unusable(key, value) or (key == "id" and id_is_taken(value))

    renamed = {
        field.span.start: [re.sub(r"(?=[A-Za-z])", "original-", doc.lines[field.span.start], count=1)]
        for run in doc.field_runs
        for field in run
        if field.key not in PROSE_KEYS and means_something_else(field.key, field.value)
    }
    changes: keys.Fields = {}
    for key in doc.header.spans:
        value = doc.header.fields.get(key, "")
        if value and (key == "source" or means_something_else(key, value)):
            changes |= {key: "", f"original-{key}": value}
    doc = edit.splice(doc, renamed, renamed) if renamed else doc
    return edit.set_header(doc, changes) if changes else doc
