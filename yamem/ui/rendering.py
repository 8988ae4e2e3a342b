"""What the templates may call. Notes are untrusted, so their Markdown becomes only harmless HTML."""

import re
from difflib import SequenceMatcher

import flask
from markdown_it import MarkdownIt
from markupsafe import Markup

from yamem.ui import actions, current


class _Harmless(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


_MARKDOWN = _Harmless("js-default", {"html": False, "breaks": True}).disable("image")
#: For the text of a link, which cannot hold another.
_TITLES = MarkdownIt("zero").enable(["backticks", "emphasis"])
#: In a field's value, `*` is more often part of a command or a path than emphasis.
_VALUES = MarkdownIt("zero").enable("backticks")


def _digest(text: str) -> Markup:
    """The id that ends a line of the digest becomes a link to its entry."""
    link = rf'<a class="id" href="{flask.url_for("notes.entry")}?id=\1">\1</a>'
    return Markup(re.sub(r"\[([\w-]+)\](?=</li>)", link, _MARKDOWN.render(text)))


def _differing_from(text: str, other: str) -> Markup:
    """The text, with the words marked that the other does not have in their place."""
    ours, theirs = (re.split(r"(\W+)", one[:4000]) for one in (text, other))
    return Markup("").join(
        Markup("{}" if kind == "equal" or start == end else "<mark>{}</mark>").format(
            "".join(ours[start:end])
        )
        for kind, start, end, *_ in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    )


def set_up(app: flask.Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        _=current.translate,
        undo_key=actions.undo_key,
        language=current.language,
        today=lambda: str(current.memory().clock().date()),
    )
    app.jinja_env.filters.update(
        markdown=lambda text: Markup(_MARKDOWN.render(text)),
        code=lambda text: Markup(_VALUES.renderInline(text)),
        digest=_digest,
        inline=lambda text: Markup(_TITLES.renderInline(text)),
        translated=current.translate_message,
        fingerprint=current.fingerprint,
        seen=lambda entry: f"{current.memory().state_of(entry.id)} {entry.id}",
        differing_from=_differing_from,
        split_at_placeholders=re.compile(r"(<[A-Z_]+_\d+>)").split,
        # With control characters, a model could disguise what it asks for.
        visible=lambda text: re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", text),
    )
