"""Cline's memory bank. Roo and Cursor's memory-bank rules add files to it, which are read here too."""

from yamem.importers import markdown_files
from yamem.importers.source import Format, Items, Note, Source, SourcePage, stem, without_suffix
from yamem.markdown import edit, links, wording
from yamem.markdown.entry import Form

_FILES = {"projectbrief", "productcontext", "systempatterns", "techcontext", "activecontext", "progress"}


def matches(source: Source) -> bool:
    return len(source.names & _FILES) > 1 or (source.root.name == "memory-bank" and source.is_folder)


def read(source: Source) -> Items:
    for path in source.markdown:
        doc, private = source.doc(path), markdown_files.page(source, path).private
        stamped = [
            block for block in doc.blocks if block.form != Form.SECTION and "time" in block.entry.fields
        ]
        for block in stamped:
            said = wording.STAMP.sub("", block.entry.text, count=1).lstrip(" -–")
            yield Note(
                path, said, private=private, day=block.entry.date or "", time=block.entry.fields["time"]
            )
        # In the decision log, the reasons follow the timestamped line, so the topic keeps that line too.
        moved = [] if stem(path) == "decisionLog" else [n for block in stamped for n in block.lines]
        empty = [
            n
            for n, line in enumerate(doc.lines)
            if line.strip() in ("*", "-") and n not in doc.outline.fenced
        ]
        yield SourcePage(
            path,
            edit.splice(doc, moved + empty, {}).text,
            without_suffix(path),
            {"type": "reference"},
            private,
        )
        if "/" not in path and doc.text.strip():
            yield Note(path, f"[{doc.title or stem(path)}]({links.relative(path, path)})")
        if stem(path) in ("progress", "tasks"):
            yield from markdown_files.tasks(source, path, private)


FORMAT = Format("Cline", matches, read, lambda project: [project / "memory-bank"])
