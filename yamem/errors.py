"""The one exception that yamem raises on purpose."""


class YamemError(Exception):
    """A request was refused. The message names the cause and what to do about it."""


def missing_extra(extra: str) -> YamemError:
    return YamemError(
        f"This needs yamem's `{extra}` extra. In a clone of yamem run "
        f'`pip install ".[{extra}]"`, or `uv tool install "yamem[{extra}] @ git+URL"`.'
    )
