"""Plain files and long lists take shortcuts past the Markdown parser, which must not change what is read."""

from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from yamem.markdown import outline

LINES = ["- one", "- two", "* star", "- [ ] box", "- **bold** x", "  - key: v", "  more", "    deep", "", "", "lazy",
         "```", "  ```", "~~~", "<!--", "-->", "- a --> b", "## Head", "---", "===", "- - -", "1. first", " - near", "> quote", "- 1. x",
         "- - x", "- > q", "  # h", "  > q", "      - far"]  # fmt: skip


PLAIN = ["- one", "* star", "- [ ] box", "  - key: v", "  more", "      far", "", "", "", "text", "**bold** x", "`code` x", "## Head",
         "# Head #", "<!-- note -->", "<!-- a", "b -->", "2. second", "_x_", "___", "  2. x", "-", "***"]  # fmt: skip


def slowly(lines):
    with mock.patch.multiple(outline, _without_plain_items=lambda s: (s, {}), _plain_outline=lambda *_: None):
        return outline.outline(lines, 0)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(LINES + LINES[:7] * 3), max_size=30),
    st.lists(st.sampled_from(PLAIN), max_size=6),
)
def test_the_shortcuts_read_what_the_parser_reads(long, plain):
    assert outline.outline(long, 0) == slowly(long)
    assert outline.outline(plain, 0) == slowly(plain)
