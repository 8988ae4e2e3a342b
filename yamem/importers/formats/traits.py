"""A YAML file with an agent's goal and its weighted traits."""

from yamem.errors import YamemError
from yamem.importers.headers import as_text
from yamem.importers.source import Format, Items, Note, Source
from yamem.markdown import front_matter


def matches(source: Source) -> bool:
    return not source.is_folder and source.paths[0].lower().endswith((".yaml", ".yml"))


def read(source: Source) -> Items:
    [path] = source.paths
    try:
        data = front_matter.load(source.raw(path).expandtabs(2))
        goal = data.get("canonical_goal", {}).get("summary", "")
        traits = {name: dict(trait) for name, trait in data["traits"].items()}
    except front_matter.BadYaml as error:
        raise YamemError(f"{path}:{error.line}: not valid YAML ({error}).") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise YamemError(
            f"{path} must have `traits.NAME.weight`, and may have `canonical_goal.summary`."
        ) from error
    if goal:
        yield Note(path, f"Goal\n\n{goal}", file="SOUL.md")
    for name, trait in traits.items():
        fields = {key.replace("_", "-"): as_text(value) for key, value in trait.items()}
        yield Note(path, name.replace("_", " "), fields | {"type": "trait"}, file="TRAITS.md")


FORMAT = Format("traits", matches, read)
