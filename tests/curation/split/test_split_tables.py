import json
import random
from collections import Counter
from pathlib import Path

import pytest

from curation.scan import scan
from curation.split import SplitOptions, split
from tasks.errors import BadInput
from tasks.tree import content_hash
from tests.rigs.tables import animals, as_csv, put, read_csv, without

FILES = ("data/train.csv", "data/val.csv", "test/inputs/test.csv")


@pytest.fixture
def cut(tmp_path):
    def run(rows, out="out", replace=False, **options):
        source = put(tmp_path / "table.csv", rows)
        options = SplitOptions(source=source, **{"target": "label"} | options)
        result = split(options, tmp_path / out, replace=replace)
        return result, [
            read_csv(tmp_path / out / n) for n in FILES if (tmp_path / out / n).exists()
        ]

    return run


def assert_apart(parts, *names):
    seen = [{tuple(row[name] for name in names) for row in part} for part in parts]
    assert sum(map(len, seen)) == len(set().union(*seen))


def test_the_parts_join_back_to_the_table(cut, tmp_path):
    rows = animals()
    result, (train, val, test) = cut(rows, id="id")
    labels = {row["id"]: row["label"] for row in read_csv(tmp_path / "out/test/labels/labels.csv")}
    assert (result.train, result.val, result.test) == (240, 80, 80)
    assert "label" not in test[0]
    joined = train + val + [row | {"label": labels[row["id"]]} for row in test]
    assert sorted(joined, key=lambda r: r["id"]) == sorted(rows, key=lambda r: r["id"])
    assert read_csv(tmp_path / "out/val/inputs/test.csv") == without(val, "label")
    assert scan(tmp_path / "out").leaks == []


def test_the_seed_alone_decides(cut, tmp_path):
    rows = animals()
    saved = [row | {"mass": row["mass"].replace(".", ",")} for row in without(rows, "span")]
    cut(without(rows, "span"), "clean")
    cut(("Zoo\n\n" + as_csv(saved, ";").replace("label", " LABEL")).encode("utf-16"), "saved")
    cut(without(rows, "span"), "other", seed=1)
    hashes = [
        [content_hash(tmp_path / out / p) for p in ("data", "test")]
        for out in ("clean", "saved", "other")
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def test_classes_keep_their_shares(cut):
    result, _ = cut(animals(500, weights=[90, 8, 2]))
    for counts in result.classes.values():
        assert abs(counts["test"] - sum(counts.values()) / 5) <= 1


@pytest.mark.parametrize("name", ["id", "sample_no", "Unnamed: 0"])
def test_duplicates_with_other_ids_stay_together(cut, name):
    rows = without(animals(60), "id") * 4
    random.Random(0).shuffle(rows)
    _, parts = cut([row | {name: n} for n, row in enumerate(rows)])
    assert_apart(parts, "mass", "span")


def test_equal_rows_of_a_tiny_table_of_categories_are_not_duplicates(cut):
    result, _ = cut(without(animals(), "mass", "span"))
    assert result.test == 80
    assert "not duplicates" in result.notes[0]


def test_groups_stay_whole_and_keep_their_ids(cut, tmp_path):
    draw = random.Random(1)
    sick = [draw.choice("ny") for _ in range(60)]
    rows = [
        r | {"id": n, "ward": n // 8, "label": sick[n // 8]} for n, r in enumerate(animals(480))
    ]
    result, parts = cut(rows, id="id", group="ward")
    assert_apart(parts, "ward")
    assert (result.ids, result.test) == ("kept", 96)
    assert scan(tmp_path / "out").leaks == []


def test_time_hides_the_latest_rows_and_keeps_equal_times_together(cut):
    rows = [r | {"day": f"{n % 23 + 1}/{n % 2 + 9}/2024"} for n, r in enumerate(animals())]
    _, parts = cut(rows, time="day")
    days = [[row["day"] for row in part] for part in parts]
    assert max(days[0]) < min(days[1]) <= max(days[1]) < min(days[2])
    assert max(days[2]) == "2024-10-23"


def test_time_and_group_together(cut):
    rows = [r | {"t": n, "trip": n // 7} for n, r in enumerate(animals())]
    result, parts = cut(rows, time="t", group="trip")
    assert_apart(parts, "trip")
    assert result.left_out == 0
    with pytest.raises(BadInput, match="cuts through the groups"):
        cut([row | {"trip": row["t"] % 7} for row in rows], "panel", time="t", group="trip")


@pytest.mark.parametrize(
    "name",
    [
        lambda n, row: n,
        lambda n, row: f"{row['label']}_{row['id']}",
        lambda n, row: int(row["id"][1:]) * 3 + "cdo".index(row["label"][0]),
    ],
)
def test_ids_that_predict_the_label_are_replaced(cut, tmp_path, name):
    rows = sorted(animals(), key=lambda row: row["label"])
    rows = [row | {"id": name(n, row)} for n, row in enumerate(rows)]
    result, _ = cut(rows, id="id")
    assert result.ids == "replaced"
    assert "Replaced the ids" in result.notes[0]
    assert scan(tmp_path / "out").leaks == []
    cut(rows, "kept", id="id", keep_ids=True)
    assert [leak.kind for leak in scan(tmp_path / "kept").leaks] == ["id"]


def test_the_papers_split_in_each_form(cut, tmp_path):
    rows = animals(100)
    index = put(tmp_path / "test.index", "\n".join(map(str, range(80, 100))))
    forms = [
        cut(
            [r | {"set": "Train" if n < 80 else "TEST"} for n, r in enumerate(rows)],
            "a",
            split_column="set",
        ),
        cut(rows[:80], "b", test_file=put(tmp_path / "t.tsv", as_csv(rows[80:], "\t"))),
        cut(rows, "c", test_rows="80:"),
        cut(rows, "d", test_rows=str(index)),
    ]
    for result, (_, _, test) in forms:
        assert (result.train, result.val) == (72, 8)
        assert sorted(test, key=str) == sorted(without(rows[80:], "label"), key=str)


def test_train_loses_its_copies_of_the_papers_test_rows(cut):
    rows = without(animals(100), "id")
    result, parts = cut(rows + rows[:3], test_rows="80:")
    assert (result.test, result.left_out) == (23, 3)
    assert_apart(parts, "mass", "span")


def test_hiding_only_labels_removes_the_spare_ones(cut, tmp_path):
    rows = animals()
    ranges = {"train_rows": ":40", "val_rows": "40:100", "test_rows": "300:"}
    result, (train, _, test) = cut(rows, shape="labels", **ranges)
    features = read_csv(tmp_path / "out/data/features.csv")
    assert sorted(features, key=str) == sorted(without(rows, "label"), key=str)
    assert (list(train[0]), list(test[0]), result.left_out) == (["id", "label"], ["id"], 200)
    assert scan(tmp_path / "out").leaks == []
    put(tmp_path / "out/repo/more.txt", "\n".join(row["label"] for row in rows[:300]))
    assert [leak.kind for leak in scan(tmp_path / "out").leaks] == ["spare_labels"]


def test_texts_attach_by_line(cut, tmp_path):
    lines = put(tmp_path / "corpus.txt", "".join(f"text {n}\n" for n in range(30)))
    table = "".join(f"{n}\t{n // 15}\n" for n in range(30))
    _, (train, _, _) = cut(table, columns=["id", "label"], attach=[f"text={lines}"])
    assert all(int(row["text"][5:]) // 15 == int(row["label"]) for row in train)


def test_a_stream_never_shows_an_answer_before_it_is_due(cut, tmp_path):
    draw = random.Random(0)
    series = [{"t": n, "a": f"{draw.random():.4f}", "b": n} for n in range(500)]
    options = {"shape": "stream", "time": "t", "window": 5, "horizon": 3}
    result, (train, _) = cut(series[::-1], target="a,b", **options)
    lines = (tmp_path / "out/test/inputs/windows.jsonl").read_text().splitlines()
    labels = read_csv(tmp_path / "out/test/labels/labels.csv")
    assert (len(train), result.val, result.test) == (300, 98, 98)
    assert [row[1] for row in json.loads(lines[0])["history"]] == [395, 396, 397, 398, 399]
    assert json.loads(labels[0]["label"])[1::2] == [400, 401, 402]
    assert scan(tmp_path / "out").leaks == []

    put(tmp_path / "out/repo/all.csv", [row | {"a": float(row["a"]) * 9 + 4} for row in series])
    put(tmp_path / "out/task.toml", "format = 1\n")
    kinds = [leak.kind for leak in scan(tmp_path / "out").leaks]
    assert kinds == ["copy", "later_inputs"]


def test_slips_in_a_class_are_mended_and_rows_with_no_label_go(cut):
    rows = animals(100, classes=("cat", "dog"))
    rows[0]["label"], rows[1]["label"] = "Cat.", ""
    result, _ = cut(rows)
    assert (set(result.classes), result.left_out) == ({"cat", "dog"}, 1)


def test_nothing_is_replaced_unasked(cut, tmp_path):
    mine = put(tmp_path / "out/data/notes.txt", "mine")
    cut(animals())
    before = content_hash(tmp_path / "out")
    cut(animals())
    with pytest.raises(BadInput, match="--replace"):
        cut(animals(), seed=1)
    assert content_hash(tmp_path / "out") == before
    cut(animals(), replace=True, val_share=0)
    assert mine.read_text() == "mine"
    assert not (tmp_path / "out/val").exists()


def test_a_failure_halfway_leaves_the_old_split(cut, tmp_path, monkeypatch):
    cut(animals())
    before, rename, calls = content_hash(tmp_path / "out"), Path.rename, Counter()

    def fail_once(source, target):
        calls["rename"] += 1
        if calls["rename"] == 10:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail_once)
    with pytest.raises(KeyboardInterrupt):
        cut(animals(), seed=1, replace=True)
    assert content_hash(tmp_path / "out") == before


def test_the_source_is_never_replaced(tmp_path):
    source = put(tmp_path / "data/train.csv", animals())
    with pytest.raises(BadInput, match="its own source"):
        split(SplitOptions(source=source, target="label"), tmp_path, replace=True)


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (animals(), {"target": "lable"}, "Did you mean 'label'"),
        (animals(), {"id": "coat"}, "is repeated.*--group coat"),
        (animals(), {"time": "coat"}, "line 2.*not a date"),
        (animals(), {"group": "label"}, "both name label"),
        (animals(2), {}, "leaves no"),
        (animals(), {"test_rows": "300:900"}, "does not fit the 400 rows"),
        (animals(), {"train_rows": ":301", "test_rows": "300:"}, "Row 300 is in both"),
        (animals(), {"split_column": "coat"}, "names no part"),
        (animals(), {"window": 3}, "needs --shape stream"),
        (
            [*animals(), animals()[0] | {"id": "z", "mass": "about 4"}],
            {"target": "mass"},
            "line 402.*not a number",
        ),
    ],
)
def test_bad_input_names_the_cause_and_writes_nothing(cut, tmp_path, rows, options, words):
    with pytest.raises(BadInput, match=words):
        cut(rows, **options)
    assert not (tmp_path / "out").exists()
