import gzip
import hashlib
import io
import json
import tarfile
import zipfile

import pandas as pd
import pytest

from swarmsum.data.dataset import Dataset
from swarmsum.data.layouts import archives
from swarmsum.errors import UserError
from tests.data.savers import FRAME, ROWS, SAVERS, write

TEXTS = [(row["source"], row["summary"]) for row in ROWS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV, SEMICOLONS = (FRAME.to_csv(index=False, sep=sep) for sep in ",;")


def texts_in(path):
    (examples,) = Dataset(str(path)).given.values()
    return [(example.source, *example.references) for example in examples]


@pytest.mark.filterwarnings("error", "ignore:'summary' holds lists")
@pytest.mark.parametrize("layout", SAVERS)
def test_every_layout_gives_the_same_text(tmp_path, layout):
    assert texts_in(SAVERS[layout](tmp_path)) == TEXTS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A.JSONL", "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace('"source"', '" Source"').replace("é", "e\u0301")),
        ("a.csv", "\ufeff" + SEMICOLONS.replace("\n", "\r\n")),
        ("a.csv", "sep=;\n" + SEMICOLONS + ";;\n\n"),
        ("a.csv", "My papers, 2024\n,,\n" + CSV.replace("id,source,", "ID, Source ,")),
        ("a.csv", FRAME.to_csv(index=False, sep="\t")),
        ("a.csv", FRAME[:1].to_csv(index=False) + FRAME[1:].to_csv(index=False)),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert texts_in(tmp_path / name) == TEXTS


def test_a_workbook_has_a_title_a_sheet_of_notes_and_a_sheet_for_each_split(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["Made in May"]}).to_excel(book, sheet_name="About")
        FRAME[:2].to_excel(book, sheet_name="Train", startrow=2, startcol=1, index=False)
        FRAME[2:].to_excel(book, sheet_name="Dev")
        book.sheets["Train"]["A1"] = "My papers"
    with pytest.warns(UserWarning, match="left out sheets .*About"):
        given = Dataset(str(tmp_path / "a.xlsx")).given
    ids = {name: [example.id for example in split] for name, split in given.items()}
    assert ids == {"train": ["n0", "n1"], "validation": ["n2"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES.encode("cp1252"), "not UTF-8"),
        ("a.csv", CSV.encode("utf-16-le"), "not UTF-8"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-9], "damaged"),
        ("a.jsonl", b'{"source": 5, "summary": "x"}', "must be text"),
        ("a.jsonl", b'{"source": "\\ud800", "summary": "x"}', "surrogate"),
        ("a.jsonl", b"", "no examples"),
        ("a.jsonl", json.dumps({"source": "a" * 2_000_001}).encode(), "over 2,000,000"),
        ("a.json", b'[\n{"source": "a",}\n]', "line 2: not valid JSON"),
        ("a.csv", b'source,summary\n"a,b\nc,d', "line 2: a quote is unclosed"),
        ("a.csv", b"text,Text,summary\na,b,c", "two columns are called 'text'"),
        ("a.parquet", FRAME.to_parquet()[:-20], "not a whole .parquet"),
        ("a.xlsx", CSV.encode(), "not a whole Excel"),
        ("a.pkl", b"", "save it as"),
        ("a.bin", (99).to_bytes(8, "little") + b"x", "cut short"),
        ("a.zip", b"PK", "can't unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message) as refusal:
        texts_in(tmp_path / name)
    assert name in str(refusal.value)


def test_line_aligned_files_must_be_equally_long(tmp_path):
    write(tmp_path / "train.source", "One.\nTwo.\nThree.\n")
    write(tmp_path / "train.target", "1\n2\n")
    with pytest.raises(UserError, match=r"has 3 lines and .* has 2"):
        texts_in(tmp_path)


def test_stories_follow_the_official_lists_and_lose_their_marks(tmp_path):
    for split, text in (
        ("train", "He said `` hi '' -LRB- twice -RRB- ."),
        ("test", "B."),
        ("val", ""),
    ):
        address = f"http://example.org/{split}"
        name = hashlib.sha1(address.encode()).hexdigest()
        write(tmp_path / f"cnn/stories/{name}.story", f"{text}\n\n@highlight\n\nShort")
        write(tmp_path / f"url_lists/all_{split}.txt", address + "\n")
    with pytest.warns(UserWarning, match=f"1 example.* empty source.*{name}"):
        given = Dataset(str(tmp_path)).given
    sources = {name: [example.source for example in split] for name, split in given.items()}
    assert sources == {"train": ['He said "hi" (twice).'], "test": ["B."]}


def test_folder_names_give_the_split_and_the_subject(tmp_path):
    write(tmp_path / "AABS1/val/S01.txt", "Text.\n@highlight Short")
    (example,) = Dataset(str(tmp_path)).given["validation"]
    assert (example.id, example.columns) == ("S01", {"subject": "AABS"})


def test_an_archive_stays_in_its_folder_and_within_its_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "up.zip", "w") as archive:
        archive.writestr("../a.jsonl", LINES)
    with pytest.raises(UserError, match="outside the archive"):
        texts_in(tmp_path / "up.zip")
    with tarfile.open(tmp_path / "big.tar", "w") as archive:
        member = tarfile.TarInfo("a.jsonl")
        member.size = 11
        archive.addfile(member, io.BytesIO(b" " * 11))
    monkeypatch.setattr(archives, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="unpacks to over"):
        texts_in(tmp_path / "big.tar")
