"""Files that name their own fields: JSON, JSON Lines, Parquet, Arrow and See et al.'s .bin."""

import itertools
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from swarmsum.data.layouts.lines import bounded_lines, whole_text
from swarmsum.data.names import COLUMNS
from swarmsum.data.records import MAX_RECORD, Record, record_of
from swarmsum.errors import UserError
from swarmsum.files import open_bytes, open_text

MAX_JSON = 500_000_000
"""Characters of one JSON document, which has to be in memory at once."""


def read_json_lines(path: Path) -> Iterator[Record]:
    for number, line in enumerate(bounded_lines(path), 1):
        place = f"{path}, line {number}"
        if line.strip():
            try:
                yield record_of(place, json.loads(line.lstrip("\ufeff")))
            except (ValueError, RecursionError) as error:
                yield Record(place, {}, f"{_invalid(error)}; write one object a line")


def holds_json_lines(path: Path) -> bool:
    """Whatever its name: Hugging Face and pandas write JSON Lines to .json, and people mix both."""
    with open_text(path) as stream:
        lines = (line.strip() for line in iter(lambda: stream.readline(MAX_RECORD), ""))
        top = list(itertools.islice(filter(None, lines), 2))
    if not top or top[0].startswith("[") or top[0] == "{":
        return not top
    return ".json" not in path.suffixes[-2:] or (len(top) > 1 and top[0].endswith("}"))


def read_json(path: Path) -> dict[str, Iterator[Record]]:
    """The lists of examples in one document, by their keys."""
    try:
        content = json.loads(whole_text(path, MAX_JSON))
    except (json.JSONDecodeError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"{path}{line}: {_invalid(error)}") from None

    def records(key: str, rows: list[Any]) -> Iterator[Record]:
        return (record_of(f"{path}, {key or 'item'} {n}", row) for n, row in enumerate(rows, 1))

    return {key: records(key, rows) for key, rows in _lists_in(content, path).items()}


def _lists_in(content: Any, path: Path) -> dict[str, list[Any]]:
    if not isinstance(content, dict):
        return {"": content if isinstance(content, list) else [content]}
    if content.keys() >= {"columns", "data"}:  # pandas' orient="split"
        columns, rows = content["columns"], content["data"]
        if all(isinstance(each, list) for each in (columns, rows)):
            return {
                "": [
                    isinstance(r, list) and dict(zip(map(str, columns), r, strict=False))
                    for r in rows
                ]
            }
    values = content.values()
    lists = {
        key: rows
        for key, rows in content.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    }
    if lists and not any(isinstance(each, str) and len(each) > 200 for each in values):
        return lists
    if values and all(isinstance(each, dict) for each in values):
        if not COLUMNS & {key.lower() for key in content}:
            return {"": [{"id": key} | row for key, row in content.items()]}
        keys = dict.fromkeys(key for column in values for key in column)
        return {"": [{name: column.get(key) for name, column in content.items()} for key in keys]}
    if values and all(isinstance(each, list) for each in values):
        if len({len(each) for each in values}) > 1:
            raise UserError(f"{path}: its columns' lists differ in length; they must pair up")
        return {"": [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]}
    return {"": [content]}


def _invalid(error: Exception) -> str:
    deep = isinstance(error, RecursionError)
    return f"not valid JSON ({'too deeply nested' if deep else getattr(error, 'msg', error)})"


def read_columnar(path: Path, kind: str) -> Iterator[Record]:
    """`kind` is .parquet, .feather, or .arrow, which Hugging Face writes as a stream."""
    import pyarrow.parquet as pq

    with open_bytes(path) as stream:
        try:
            is_stream = stream.read(6) != b"ARROW1"
            stream.seek(0)
            if kind == ".parquet":
                batches = pq.ParquetFile(stream, pre_buffer=False).iter_batches(512)
            elif is_stream:
                batches = pa.ipc.open_stream(stream)
            else:
                file = pa.ipc.open_file(stream)
                batches = map(file.get_batch, range(file.num_record_batches))
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                row.pop("__index_level_0__", None)
                yield record_of(f"{path}, row {number}", row)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            reason = str(error).partition("\n")[0]
            raise UserError(f"{path}: not a whole {kind} file ({reason}); get it again") from None


def read_tf_examples(path: Path) -> Iterator[Record]:
    """Each is eight bytes of length, and a tf.Example of that length."""
    from google.protobuf.message import DecodeError

    with open_bytes(path) as stream:
        for number, header in enumerate(iter(lambda: stream.read(8), b""), 1):
            place, length = f"{path}, example {number}", int.from_bytes(header, "little")
            content = stream.read(min(length, MAX_RECORD))
            if len(header) < 8 or len(content) < length:
                raise UserError(f"{place}: the file is cut short, or holds no tf.Example")
            try:
                features = _tf_example().FromString(content).features.feature
                texts = {each.key: b" ".join(each.value.bytes_list.value) for each in features}
                yield record_of(place, {name: text.decode() for name, text in texts.items()})
            except (DecodeError, UnicodeDecodeError):
                yield Record(place, {}, "not a tf.Example of UTF-8 text")


@cache
def _tf_example() -> Any:
    """The part of TensorFlow's schema that holds text, so that TensorFlow isn't needed."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    schema = descriptor_pb2.FileDescriptorProto(name="example.proto")
    field = descriptor_pb2.FieldDescriptorProto
    one, many = field.LABEL_OPTIONAL, field.LABEL_REPEATED
    messages: dict[str, list[dict[str, Any]]] = {
        "Example": [{"name": "features", "label": one, "type_name": "Features"}],
        "Features": [{"name": "feature", "label": many, "type_name": "Entry"}],
        "Entry": [
            {"name": "key", "label": one, "type": field.TYPE_STRING},
            {"name": "value", "label": one, "type_name": "Feature"},
        ],
        "Feature": [{"name": "bytes_list", "label": one, "type_name": "BytesList"}],
        "BytesList": [{"name": "value", "label": many, "type": field.TYPE_BYTES}],
    }
    for name, fields in messages.items():
        message = schema.message_type.add(name=name)
        for number, each in enumerate(fields, 1):
            message.field.add(number=number, **each)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))
