"""The map: one line for each topic, with its name, its size and what is in it."""

from collections import Counter
from typing import NamedTuple

from yamem.budget import clip_characters, one_line
from yamem.markdown import links
from yamem.markdown.places import in_private_folder, without_branch
from yamem.notes.notebook import Notebook
from yamem.search import queries, where
from yamem.session.digest import Line, Measure, Part
from yamem.store.sources import BRANCHES, DOCS, PERSONAL

#: The digest looks at no more topics than this, and has a line for at most so many.
MOST_TOPICS, MOST_LINES = 5000, 400
LONGEST_DESCRIPTION, LONGEST_TITLE, MOST_TITLES = 200, 50, 3
#: Of the digest's room. Names that need more are folded into their folders.
SHARE = 0.35
_HEADING = "## Topics: before you act, open those that bear on the request (`yamem show NAME`)"


class _Place(NamedTuple):
    source: Notebook
    path: str
    name: str


def map_part(book: Notebook, scope: str, budget: int, measure: Measure) -> Part:
    say, places = book.store.say, _places(book, scope)
    folders = _folders_to_fold(places, budget * SHARE, measure)
    listed = [place for place in places if place.name.rpartition("/")[0].partition("/")[0] not in folders]
    lines = [
        Line(say("- {}/ (topics: {})", folder, count), rank=-1, is_needed=True)
        for folder, count in folders.items()
    ]
    lines += _lines(listed[:MOST_LINES], scope)
    lines.sort(key=lambda line: line.text.casefold())
    return Part(say(_HEADING), lines, SHARE, "topics", "yamem show topics/", max(len(listed) - MOST_LINES, 0))


def folder_map(book: Notebook, folder: str, scope: str, own_only: bool = False) -> list[str]:
    """The lines of the topics in a folder, whose name is empty or ends in `/`."""
    inside = [place for place in _places(book, scope) if place.name.casefold().startswith(folder.casefold())]
    inside = (
        [one for one in inside if one.source is book and not book.store.place(one.path).bank]
        if own_only
        else inside
    )
    return sorted((line.text for line in _lines(inside, scope)), key=str.casefold)


def _places(book: Notebook, scope: str) -> list[_Place]:
    """The topics of the project, the user and other hosts. Of each, those that changed last come first."""
    having = book.visible(scope).condition() if scope else None
    return [
        _Place(source, path, name)
        for source in (
            book,
            *(side for side in book.other_sources if side.store.source not in (BRANCHES, DOCS)),
        )
        for path, name in queries.topic_names(source.index, having, MOST_TOPICS).items()
    ]


def _folders_to_fold(places: list[_Place], room: float, measure: Measure) -> dict[str, int]:
    """The largest folders, with how many topics each has, until the other names fit."""
    costs, counts = Counter[str](), Counter[str]()
    for place in places:
        folder = place.name.rpartition("/")[0].partition("/")[0]
        costs[folder] += measure(f"- {place.name}\n")
        counts[folder] += 1
    folded, needed = {}, costs.total()
    for folder, cost in costs.most_common():
        if needed > room and folder and counts[folder] > 1:
            folded[folder], needed = counts[folder], needed - cost
    return folded


def _lines(places: list[_Place], scope: str) -> list[Line]:
    lines: list[Line] = []
    for source in dict.fromkeys(place.source for place in places):
        store, paths = source.store, [place.path for place in places if place.source is source]
        indexed = source.current(where.describes(*paths), scope)
        described = dict(links.index_line(entry.path, entry.text) for entry in indexed)
        topics = joined(queries.topics(source.index, paths, source.visible(scope).condition()))
        # A topic that has only rules is in the digest already. The larger a topic, the likelier it is needed.
        for topic in sorted((one for one in topics if one.notes > one.rules), key=lambda one: -one.notes):
            place = store.place(topic.path)
            whose = [
                store.say(PERSONAL) * (store.source == PERSONAL),
                store.say("private") * in_private_folder(topic.path),
            ]
            about = ", ".join(
                filter(None, [str(topic.notes), *whose, place.bank and store.say("bank {}", place.bank)])
            )
            summary = one_line(described.get(topic.path) or topic.about) or _first_titles(topic)
            text = f"- {topic.name} ({about}): {clip_characters(summary, LONGEST_DESCRIPTION)}".removesuffix(
                ": "
            )
            rank = len(lines) + MOST_TOPICS * bool(place.bank)
            lines.append(
                Line(one_line(text), rank=rank, short=one_line(f"- {topic.name}"), is_needed=not place.bank)
            )
    return lines


def joined(topics: list[queries.Topic]) -> list[queries.Topic]:
    """A topic and the files that branches have added to it are one."""
    found: dict[str, queries.Topic] = {}
    for topic in topics:
        path = without_branch(topic.path)
        if same := found.get(path):
            topic = same._replace(
                about=same.about or topic.about,
                notes=same.notes + topic.notes,
                rules=same.rules + topic.rules,
            )
        found[path] = topic._replace(path=path)
    return list(found.values())


def _first_titles(topic: queries.Topic) -> str:
    name = links.fold(topic.name.rpartition("/")[2])
    titles = [
        one for one in dict.fromkeys([topic.title, *topic.first_titles]) if links.fold(one) not in ("", name)
    ]
    said = [clip_characters(one_line(title).rstrip("."), LONGEST_TITLE) for title in titles[:MOST_TITLES]]
    return "; ".join([*said, "…"] if topic.notes > len(said) > 0 else said)
