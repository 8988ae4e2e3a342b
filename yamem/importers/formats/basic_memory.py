"""basic-memory: notes with a `permalink`, whose `- [category] text #tag` bullets are observations."""

import re

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Note, Source, SourcePage

_OBSERVATION = re.compile(r"[-*] \[([^\W\d][\w -]+)\] (.+)", re.S)
#: `#brew`, but not an issue such as `#41` or a colour such as `#fa8c16` and `#fff`.
_TAG = re.compile(r"#(?!(?i:(?=[a-f]*\d)[a-f\d]{3,8}|[a-f]{6}|([a-f])\1\1)$)[^\W\d][\w/-]*")
#: No sentence ends with one of these, so a `#word` after it belongs to the sentence: "ask in #ops".
_OPEN_ENDINGS = frozenset(
    "a an and are as at be by called channel for from in into is join named not of on or see tag tagged than "
    "the to under use uses via was with без в во для и из или к как канал канале на не о от по под с тег "
    "тегом через это - – — = → ->".split()
)


def matches(source: Source) -> bool:
    return any("permalink" in header for header in source.sample_headers())


def read(source: Source) -> Items:
    for path in source.markdown:
        if markdown_files.skip_template(source, path):
            continue
        page, doc = markdown_files.page(source, path), source.doc(path)
        yield page
        for item in doc.outline.bullets:
            if found := _OBSERVATION.match("\n".join(doc.lines[n].strip() for n in item).strip()):
                yield _observation(page, found[1], found[2])


def _observation(page: SourcePage, category: str, text: str) -> Note:
    """Every `#word` is a tag, but only those that follow the finished sentence leave the text."""
    words = text.split(" ")
    tags = ", ".join(word[1:] for word in text.split() if _TAG.fullmatch(word))
    while len(words) > 2 and (_TAG.fullmatch(words[-1]) or not words[-1]):
        if words[-2].lower() in _OPEN_ENDINGS or words[-2].endswith((":", ",")):
            break
        words.pop()
    fields = {"category": category, "tags": tags, "obsolete-because": page.fields.get("obsolete-because", "")}
    return Note(page.origin, " ".join(words), fields, page.private)


FORMAT = Format("basic-memory", matches, read)
