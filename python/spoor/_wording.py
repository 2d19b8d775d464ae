"""The names of commands and options, as Python has them."""

import keyword
import re


def python_name(name: str) -> str:
    name = re.sub("[ -]", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def with_keywords(text: str) -> str:
    """Turns --max-gap into `max_gap`, except in a quoted command line."""
    return re.sub(
        r"`[^`]*`|(?<![^\s(])(?:--([a-z][a-z0-9-]*)|-o\b)",
        lambda found: found[0] if found[0][0] == "`" else f"`{python_name(found[1] or 'output')}`",
        text,
    )
