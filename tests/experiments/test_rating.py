import csv
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmsum
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError
from swarmsum.experiments.export import train
from swarmsum.experiments.rating.ratings import krippendorff_alpha, read_ratings
from swarmsum.experiments.rating.sheets import write_sheets
from tests.toy_data import write_lines

SCORES = {"opening": 2, "ending": 3, "reference": 5}


@pytest.fixture
def sheets(papers, tmp_path):
    rows = [{"source": f"=1+1 is\x07 {i}. It ends.", "summary": f"@Gist {i}."} for i in range(6)]
    data = DataSpec(path=str(write_lines(tmp_path / "data.jsonl", rows)))
    for name in "lead", "last":
        train({"data": str(papers), "model": name}, tmp_path / name)
    models = {
        "opening": swarmsum.load(tmp_path / "lead"),
        "ending": swarmsum.load(tmp_path / "last"),
    }
    write_sheets(models, data, None, tmp_path / "sheets", examples=5, raters=2, seed=0)
    with pytest.raises(UserError, match="would be lost"):
        write_sheets(models, data, None, tmp_path / "sheets", examples=5, raters=2, seed=0)
    return tmp_path / "sheets"


def rows_of(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def filled(path):
    """Rated by the text alone, as a rater would."""
    header, *rows = rows_of(path)
    by_start = dict(zip("=I@", SCORES.values(), strict=True))
    return [header, *([*row[:3], by_start[row[2][0]], 4] for row in rows)]


def save_csv(path, rows, **options):
    path.with_suffix(".xlsx").unlink(missing_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, **options).writerows(rows)


def test_sheets_hide_the_systems_and_hold_only_text(sheets):
    first, second = rows_of(sheets / "rater-1.xlsx"), rows_of(sheets / "rater-2.xlsx")
    assert len(first) == 16 and first != second and sorted(first) == sorted(second)
    assert not any(name in json.dumps(first) for name in SCORES)
    assert len({row[2][0] for row in first[1::3]}) > 1
    sheet = openpyxl.load_workbook(sheets / "rater-1.xlsx").active
    assert {cell.data_type for row in sheet["A:C"] for cell in row} == {"s"}


def test_ratings_find_their_systems_however_they_are_saved(sheets):
    book = openpyxl.Workbook()
    for row in filled(sheets / "rater-1.xlsx"):
        book.active.append([row[0], *row[3:]])
    book.save(sheets / "rater-1.xlsx")
    header, *rows = filled(sheets / "rater-2.xlsx")
    rows = [[row[0].upper(), *row[1:3], f" {row[3]},0", ""] for row in reversed(rows)]
    rows[0][3] += "E+00"
    save_csv(
        sheets / "rater-2.csv", [["Ratings"], map(str.title, header), [], *rows], delimiter=";"
    )
    (sheets / "~$rater-1.xlsx").write_text("a lock")
    with pytest.warns(UserWarning, match=r"rater-2\.csv: 15 rating"):
        found = read_ratings(sheets)
    assert {name: own["adequacy"]["mean"] for name, own in found["systems"].items()} == SCORES
    assert found["raters"] == 2 and found["agreement"] == {"adequacy": 1, "fluency": None}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [(3, 6, "line 2: adequacy is '6'"), (4, "3.5", "fluency is '3.5'"), (0, "x", "is no item")],
)
def test_a_wrong_cell_is_named(sheets, column, value, message):
    rows = filled(sheets / "rater-1.xlsx")
    rows[1][column] = value
    save_csv(sheets / "rater-1.csv", rows)
    with pytest.raises(UserError, match=message):
        read_ratings(sheets)


def test_empty_sheets_are_refused(sheets):
    with pytest.raises(UserError, match="no sheet has a rating"):
        read_ratings(sheets)


@pytest.mark.extras
@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), max_size=12))
def test_alpha_is_nltks(units):
    from nltk.metrics import interval_distance
    from nltk.metrics.agreement import AnnotationTask

    units = [*units, [1, 2]]
    data = [(rater, item, v) for item, unit in enumerate(units) for rater, v in enumerate(unit)]
    expected = AnnotationTask(data, interval_distance).alpha()
    assert krippendorff_alpha(units) == pytest.approx(expected)
