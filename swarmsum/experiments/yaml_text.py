"""YAML 1.2, in which `1e-3` is a number, `no` is a word and a repeated key is an error."""

import io
import re
from typing import Any

from ruamel.yaml import YAML, YAMLError

from swarmsum.errors import UserError

MAX_CHARACTERS = 200_000
# Text pasted from a web page has no-break spaces, which YAML would take for part of a key.
_SPACING = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)


def parse_yaml(text: str, origin: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{origin}: over {MAX_CHARACTERS:,} characters, so it is no study file")
    text = _SPACING.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        content = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{origin}, line {mark.line + 1}" if mark else origin
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise UserError(
            f"{place}: not valid YAML: {problem}. Write `key: value`, indented with spaces"
        ) from None
    # Aliases can make a short file stand for billions of values.
    unvisited = [content]
    for _ in range(MAX_CHARACTERS):
        if not unvisited:
            return content
        value = unvisited.pop()
        if isinstance(value, dict | list):
            unvisited += value.values() if isinstance(value, dict) else value
        if len(unvisited) > MAX_CHARACTERS:
            break
    raise UserError(f"{origin}: its aliases expand to over {MAX_CHARACTERS:,} values")


def to_yaml(content: Any, inline: bool = False) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = inline
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(content, text)
    return text.getvalue()
