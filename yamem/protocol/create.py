"""Creating a memory, or adopting one that is already there without restructuring it."""

from yamem.errors import YamemError
from yamem.notes import edit
from yamem.store import files
from yamem.store.bundled import LANGUAGES, template
from yamem.store.change import changing
from yamem.store.settings import CONFIG
from yamem.store.store import Store


def create(store: Store, language: str, with_traits: bool) -> list[str]:
    """Returns the paths of the files that it added. It changes none that exist."""
    language = language or store.settings.language
    if language not in LANGUAGES:
        raise YamemError(f"Templates come in {' and '.join(LANGUAGES)}, not {language!r}.")
    is_new = not any(notes for _, notes in files.walk(store.root))
    names = ["MEMORY.md", "backlog.md", "archive.md"] * is_new + [
        "SOUL.md",
        "TRAITS.md",
    ] * with_traits
    paths = {store.layout.file(name): name for name in names} | {
        n: n for n in (CONFIG, ".gitignore")
    }
    with changing(store, "init", undoable=False) as change:
        added = [path for path in paths if not (store.root / path).exists()]
        for path in added:
            text = template(paths[path], language)
            if paths[path] == "TRAITS.md":
                doc = change.open(path, text)
                for n in range(len(doc.blocks)):
                    doc, _ = edit.set_fields(doc, doc.blocks[n], {"created": str(store.today)})
                text = doc.text
            change.write(path, text.encode())
    return added
