"""The same examples, saved in every layout. Each saver returns the path to read."""

import csv
import gzip
import json
import shutil

import pandas as pd
import pyarrow as pa

from tests.toy_data import write_lines

SOURCES = [
    ["Café prices rose by 5% in Zürich.", 'One owner said "no, never"; others left.'],
    ["The parser needs no grammar.", "It runs (slowly) on one core."],
    ["Whales sing.", "Ants don't."],
]
SUMMARIES = [
    ["Prices rose.", "Owners left."],
    ["A parser without a grammar.", "It is slow."],
    ["Only whales sing."],
]
ROWS = [
    {"id": f"n{number}", "source": " ".join(source), "summary": "\n".join(summary)}
    for number, (source, summary) in enumerate(zip(SOURCES, SUMMARIES, strict=True))
]
FRAME = pd.DataFrame(ROWS)
SAVERS = {}


def saver(save):
    SAVERS[save.__name__] = save
    return save


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def tagged(sentences, tag):
    return " ".join(f"<{tag}> {sentence} </{tag}>" for sentence in sentences)


@saver
def json_lines(folder):
    return write_lines(folder / "a.jsonl", ROWS)


@saver
def json_lines_called_json(folder):
    return write_lines(folder / "a.json", ROWS)


@saver
def gzipped(folder):
    (folder / "a.csv.gz").write_bytes(gzip.compress(FRAME.to_csv(index=False).encode()))
    return folder / "a.csv.gz"


for _orient in "records", "columns", "split", "index":
    SAVERS[f"json_by_{_orient}"] = lambda folder, orient=_orient: write(
        folder / "a.json", FRAME.to_json(orient=orient, indent=1)
    )


@saver
def kaggle_csv(folder):
    named = FRAME.rename(columns={"source": "article", "summary": "highlights"})
    return write(folder / "a.csv", named[["highlights", "id", "article"]].to_csv())


@saver
def scihigh_csv(folder):
    named = FRAME.set_axis(["Filename", "Abstract", "Highlights"], axis=1)
    return write(folder / "a.csv", named.to_csv(index=False))


@saver
def lists_in_csv(folder):
    return write(folder / "a.csv", FRAME.assign(summary=SUMMARIES).to_csv(index=False))


@saver
def tsv(folder):
    return write(folder / "a.tsv", FRAME.to_csv(sep="\t", index=False, quoting=csv.QUOTE_MINIMAL))


@saver
def excel(folder):
    FRAME.to_excel(folder / "a.xlsx", index=False)
    return folder / "a.xlsx"


@saver
def parquet(folder):
    FRAME.assign(source=SOURCES).to_parquet(folder / "a.parquet")
    return folder / "a.parquet"


@saver
def saved_by_datasets(folder):
    write(folder / "dataset_dict.json", '{"splits": ["train"]}')
    write(folder / "train/state.json", "{}")
    table = pa.Table.from_pylist(ROWS)
    with pa.ipc.new_stream(folder / "train/data-00000-of-00001.arrow", table.schema) as stream:
        stream.write_table(table)
    return folder


@saver
def stories(folder):
    for row, summary in zip(ROWS, SUMMARIES, strict=True):
        marks = "".join(f"\n\n@highlight\n\n{sentence}" for sentence in summary)
        write(folder / f"{row['id']}.story", row["source"] + marks)
    return folder


@saver
def highlights_on_their_line(folder):
    for row, summary in zip(ROWS, SUMMARIES, strict=True):
        marks = "".join(f"\n@highlight {sentence}" for sentence in summary)
        write(folder / "train" / f"{row['id']}.txt", row["source"] + marks)
    return folder


def _field(number, content):
    """Protocol Buffers' wire format for a field of bytes."""
    size = len(content)
    length = bytes([size]) if size < 128 else bytes([size % 128 + 128, size // 128])
    return bytes([number * 8 + 2]) + length + content


@saver
def see_bin(folder):
    with (folder / "test.bin").open("wb") as file:
        for row, summary in zip(ROWS, SUMMARIES, strict=True):
            texts = {"article": row["source"], "abstract": tagged(summary, "s")}
            entries = (
                _field(1, name.encode()) + _field(2, _field(1, _field(1, text.encode())))
                for name, text in texts.items()
            )
            example = _field(1, b"".join(_field(1, entry) for entry in entries))
            file.write(len(example).to_bytes(8, "little") + example)
    return folder


@saver
def source_and_target(folder):
    write(folder / "test.target", "".join(" ".join(each) + "\n" for each in SUMMARIES))
    return write(folder / "test.source", "".join(row["source"] + "\n" for row in ROWS))


@saver
def t_tagged(folder):
    write(folder / "src.txt", "\n".join(row["source"] for row in ROWS))
    write(folder / "ref.txt", "\n".join(tagged(each, "t") for each in SUMMARIES))
    return folder


@saver
def bertsum(folder):
    rows = [
        {"src": [each.split() for each in source], "tgt": [each.split() for each in summary]}
        for source, summary in zip(SOURCES, SUMMARIES, strict=True)
    ]
    return write(folder / "sample.train.0.json", json.dumps(rows))


@saver
def a_file_for_each_text(folder):
    for number, row in enumerate(ROWS):
        write(folder / f"articles/{number:06}_article.txt", row["source"])
        write(folder / f"reference/{number:06}_reference.txt", row["summary"])
    return folder


def _packed(folder, kind):
    (folder / "set").mkdir()
    stories(folder / "set")
    return shutil.make_archive(folder / "packed", kind, folder, "set")


SAVERS["zip"] = lambda folder: _packed(folder, "zip")
SAVERS["tar"] = lambda folder: _packed(folder, "gztar")
