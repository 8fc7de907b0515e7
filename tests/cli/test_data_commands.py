import json

from tests.command import swarmsum
from tests.data.savers import ROWS, SAVERS
from tests.toy_data import write_lines


def test_convert_writes_the_normal_form_which_converts_to_itself(tmp_path):
    swarmsum("data", "convert", SAVERS["kaggle_csv"](tmp_path), "--to", "b.jsonl", cwd=tmp_path)
    swarmsum("data", "convert", "b.jsonl", "--to", "c.jsonl", cwd=tmp_path)
    rows = [json.loads(line) for line in (tmp_path / "b.jsonl").read_text("utf-8").splitlines()]
    assert [row.pop("split") for row in rows] == ["train", "validation", "test"]
    assert sorted(rows, key=lambda row: row["id"]) == ROWS
    assert (tmp_path / "b.jsonl").read_bytes() == (tmp_path / "c.jsonl").read_bytes()


def test_inspect_counts_and_its_page_keeps_text_as_text(tmp_path):
    row = {"source": "Ants march. Whales sing.", "summary": "Ants dance.", "<script>": "x"}
    rows = [row | {"id": f"<b>{split}", "split": split} for split in ("train", "val")]
    path, page = write_lines(tmp_path / "a.jsonl", rows), tmp_path / "a.html"
    found = json.loads(swarmsum("data", "inspect", path, "--html", page, "--json")[0])
    validation = found["splits"]["validation"]
    assert validation["lengths"]["source words"]["median"] == 4
    assert validation["novel-unigrams"] == found["baselines"]["systems"]["lead"]["rouge1"] == 50
    assert [leak["train_id"] for leak in found["leaks"]] == ["<b>train"]
    html = page.read_text("utf-8")
    assert "<script>" not in html and "<b>" not in html and html.count("<img") == 2


def test_score_tests_two_systems_and_groups_by_a_column(tmp_path):
    rows = [{"source": "A b.", "summary": "a b", "subject": "xy"[n % 2]} for n in range(20)]
    write_lines(tmp_path / "data.jsonl", rows)
    (tmp_path / "good.txt").write_text("a b\na c\n" * 10)
    (tmp_path / "poor.txt").write_text("c d\n" * 20)
    command = "score good.txt data.jsonl --against poor.txt --by subject".split()
    found = json.loads(swarmsum(*command, "--json", cwd=tmp_path)[0])
    assert {name: group["rouge1"] for name, group in found["groups"].items()} == {"x": 100, "y": 50}
    assert found["paired"]["rouge1"]["difference"] == 75 and found["paired"]["rouge1"]["p"] < 0.01
    assert "75.00" in swarmsum(*command, cwd=tmp_path)[0]
