"""What there is to summarize: a data set, a table, a text file or standard input."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from swarmsum.data.example import Example
from swarmsum.data.readers import MAX_CHARACTERS, is_split_data, read_examples, text_of
from swarmsum.data.records import is_tabular, read_lines
from swarmsum.errors import UserError
from swarmsum.files import STANDARD_INPUT, open_text


def read_documents(
    data: str, split: str, by_line: bool, sections: Sequence[str], preferred: Sequence[str]
) -> list[Example]:
    """Plain text is one document, unless `by_line`. Empty documents keep their place."""
    path = Path(data)
    if is_split_data(data) or is_tabular(path):
        placed = list(read_examples(data, split, sections, preferred))
    elif path == STANDARD_INPUT and sys.stdin.isatty():
        raise UserError("name a file to summarize, or pipe text in")
    elif by_line:
        lines = enumerate(read_lines(path), 1)
        placed = [
            (line[0], Example(str(n), {"source": text_of(line, "source")})) for n, line in lines
        ]
    else:
        with open_text(path) as stream:
            text = text_of((data, {"text": stream.read(MAX_CHARACTERS + 1)}), "text")
        placed = [(data, Example(path.stem, {"source": text}))]
    empty = [place for place, example in placed if not example.source]
    if len(empty) == len(placed):
        raise UserError(f"{data}: there is no text to summarize")
    if empty:
        warnings.warn(
            f"{len(empty)} empty text(s) get empty summaries, first {empty[0]}", stacklevel=2
        )
    return [example for _, example in placed]
