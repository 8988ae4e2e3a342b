"""The skill and the templates, which the build copies into the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def bundled(name: str) -> str:
    built = _PACKAGE / "bundled"
    return ((built if built.is_dir() else _PACKAGE.parent) / name).read_text(encoding="utf-8")


def template(name: str, language: str) -> str:
    return bundled(f"templates/{'ru/' if language == 'ru' else ''}.agents/memory/{name}")
