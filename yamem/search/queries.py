"""Questions to the index whose answer is not a list of entries: files, counts and links."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from yamem.markdown import keys
from yamem.markdown.entry import Role
from yamem.search import where
from yamem.search.index import Index
from yamem.search.where import Condition


class File(NamedTuple):
    path: str
    role: Role
    #: A topic's name, title and description. Other files may have a title.
    name: str
    title: str
    about: str


def _files(index: Index, sql: str, *values: object, order: str = "path", limit: int = -1) -> list[File]:
    columns = "SELECT path, role, name, title, about FROM files f"
    rows = index.select(f"{columns} WHERE {sql} ORDER BY {order} LIMIT ?", *values, limit)
    return [File(path, Role(role), *rest) for path, role, *rest in rows]


def readable_files(index: Index, folder: str | None = None) -> list[File]:
    """All of them, or those directly in a folder, whose name is empty or ends in `/`."""
    if folder is None:
        return _files(index, "problem = ''")
    return _files(index, "problem = '' AND folder = ?", folder)


def readable_paths(index: Index, role: Role) -> list[str]:
    rows = index.select("SELECT path FROM files WHERE role = ? AND problem = ''", role)
    return sorted(path for (path,) in rows)


def file_count(index: Index) -> int:
    return int(index.select("SELECT files FROM totals")[0][0])


def passage_count(index: Index) -> int:
    return int(index.select("SELECT passages FROM totals")[0][0])


def topics_named(index: Index, name: str) -> list[str]:
    return [file.path for file in _files(index, "name = ?", name)]


def paths_with(index: Index, pieces: Sequence[str]) -> list[str]:
    """The readable files whose path holds any of these pieces. In a large memory, a hook sees the newest."""
    holding = " OR ".join(["instr(path, ?)"] * len(pieces))
    among = (
        "1" if index.sees_all_files() else "file IN (SELECT file FROM files ORDER BY mtime DESC LIMIT 500)"
    )
    found = index.select(f"SELECT path FROM files WHERE {among} AND ({holding}) AND problem = ''", *pieces)
    return sorted(path for (path,) in found)


def paths_called(index: Index, path: str, name: str) -> list[str]:
    """The file at this path, or else the topics of this name, or else those whose name ends with it."""
    found = _files(index, "path IN (?, ?)", path, f"{path}.md") or _files(index, "name = ?", name)
    nested = "role = 'topic' AND holds('/' || name || '/', ?) AND name NOT LIKE ? || '/%'"
    return [file.path for file in found or _files(index, nested, f"/{name.casefold()}/", name)]


class Topic(NamedTuple):
    path: str
    name: str
    title: str
    #: From its front matter.
    about: str
    #: How many of its entries are visible, and how many of those are rules.
    notes: int
    rules: int
    first_titles: list[str]


_IS_TOPIC = "name > '' AND problem = '' AND name NOT IN ('README', 'index', 'log')"


def topic_names(index: Index, having: Condition | None, limit: int) -> dict[str, str]:
    """By path, the names of the topics that have such an entry. Those that changed last come first."""
    sql = _IS_TOPIC
    if having:
        sql += f" AND EXISTS (SELECT 1 FROM entries e WHERE e.file = f.file AND ({having.sql}))"
    found = f"SELECT path, name FROM files f WHERE {sql} ORDER BY mtime DESC LIMIT ?"
    return dict(index.select(found, *(having.values if having else ()), limit))


def described_paths(index: Index) -> set[str]:
    """The files that a line of an index links to."""
    return {path for (path,) in index.select("SELECT describes FROM entries WHERE describes IS NOT NULL")}


def topics(index: Index, paths: Sequence[str], visible: Condition) -> list[Topic]:
    """In the order of `paths`."""
    own = f"FROM entries e INDEXED BY by_file WHERE e.file = f.file AND part = 0 AND ({visible.sql})"
    rows = index.select(
        f"SELECT f.path, name, f.title, about, (SELECT json_array(count(*), total(e.type = 'rule')) {own}), "
        f"(SELECT json_group_array(title) FROM (SELECT title {own} ORDER BY line LIMIT 6)) "
        "FROM json_each(?) CROSS JOIN files f ON f.path = value",
        *visible.values, *visible.values, json.dumps(list(paths)),
    )  # fmt: skip
    return [
        Topic(path, name, title, about, notes, int(rules), json.loads(titles))
        for path, name, title, about, counts, titles in rows
        for notes, rules in [json.loads(counts)]
    ]


def _select(index: Index, columns: str, which: Condition, rest: str = "") -> list[tuple[str, int]]:
    first = where.FIRST_PASSAGE & which
    return index.select(f"SELECT {columns} FROM entries e WHERE {first.sql} {rest}", *first.values)


def count(index: Index, which: Condition) -> int:
    return int(_select(index, "count(*)", which)[0][0])


def count_up_to(index: Index, which: Condition, most: int) -> int:
    first = where.FIRST_PASSAGE & which
    some = f"SELECT 1 FROM entries e WHERE {first.sql} LIMIT {most:d}"
    return int(index.select(f"SELECT count(*) FROM ({some})", *first.values)[0][0])


def tally(
    index: Index, column: Literal["id", "role", "tags", "scope", "type"], which: Condition = where.ANY
) -> Counter[str]:
    """How many entries have each value of the column."""
    return Counter(dict(_select(index, f"e.{column}, count(*)", which, "GROUP BY 1")))


def scopes_in_use(index: Index, which: Condition = where.ANY) -> list[str]:
    """Each `dimension/value` pair once."""
    return sorted(
        {pair for scope in tally(index, "scope", where.SCOPED & which) for pair in keys.items(scope)}
    )


def first_date(index: Index, which: Condition) -> str | None:
    return _select(index, "min(e.date)", which)[0][0]


def latest_dates(index: Index, which: Condition, limit: int = 1) -> list[str]:
    """Newest first."""
    return [
        row[0]
        for row in _select(index, "DISTINCT e.date", which & where.DATED, f"ORDER BY 1 DESC LIMIT {limit:d}")
    ]


def contradicting_pairs(index: Index, today: str) -> list[tuple[str, str]]:
    """The ids of two current entries, the first of which says that it contradicts the second."""
    return index.select(
        "SELECT a.id, b.id FROM links CROSS JOIN entries a USING (row) "
        "CROSS JOIN entries b ON b.id = target AND b.part = 0 "
        "WHERE key = 'contradicts' AND NOT a.retired AND NOT b.retired "
        "AND min(coalesce(a.expires, '9999'), coalesce(b.expires, '9999')) >= ?",
        today,
    )


def texts_with_links(index: Index) -> list[tuple[str, str, str]]:
    """The path, text and fields (as JSON) of each passage that may refer to a file."""
    return index.select(
        "SELECT path, text, fields FROM entries JOIN files USING (file) "
        "WHERE text LIKE '%](%' OR text LIKE '%[[%' OR text LIKE '%.md#%' OR fields LIKE '%.md%'"
    )


def term_counts(index: Index, terms: Collection[str]) -> dict[str, int]:
    """In how many passages each term stands. Those that stand in none are left out."""
    marks = ", ".join("?" * len(terms))
    return dict(index.select(f"SELECT term, doc FROM vocabulary WHERE term IN ({marks})", *terms))


def terms_holding(index: Index, prefix: str, part: str) -> dict[str, int]:
    """The same for some of the terms that begin with `prefix` and have `part` in them."""
    holding = "term > ?1 AND term < ?1 || '~' AND instr(substr(term, length(?1) + 1), ?2)"
    return dict(index.select(f"SELECT term, doc FROM vocabulary WHERE {holding} LIMIT 20", prefix, part))
