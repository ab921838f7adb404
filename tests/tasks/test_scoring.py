import math
import os
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.errors import BadInput
from tasks.schema import TaskConfig
from tasks.scoring import (
    improvement,
    refuse_unsafe_output,
    score_from_scorer,
    score_predictions,
    weighted_improvement,
)

LABELS = "id,label\n1,0\n2,1\n10,1\n100,0\n"
HEADER = "id,prediction\n"
RIGHT = HEADER + "1,0\n2,1\n10,1\n100,0\n"


def config(name="accuracy", others=(), shape="rows", **fields):
    direction = "min" if name in ("rmse", "mse", "mae") else "max"
    return TaskConfig(
        format=1,
        name="t",
        commands={"train": "true", "predict": "true"},
        metric={"name": name, "direction": direction, "published": 0.5, **fields},
        other_metrics=list(others),
        data={"shape": shape},
    )


def score(folder, predictions, task=None, labels=LABELS):
    for part in ("labels", "output"):
        (folder / part).mkdir(exist_ok=True)
    (folder / "labels/labels.csv").write_text(labels)
    if predictions is not None:
        content = predictions if isinstance(predictions, bytes) else predictions.encode()
        (folder / "output/predictions.csv").write_bytes(content)
    return score_predictions(task or config(), folder / "output", folder / "labels")


@given(st.permutations(["1,0", "2,1", "10,0", "100,0"]))
def test_the_order_of_rows_does_not_matter(tmp_path_factory, rows):
    found = score(tmp_path_factory.getbasetemp(), HEADER + "\n".join(rows))
    assert (found.value, found.error, found.metrics) == (0.75, 0.25, {"accuracy": 0.75})


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RIGHT.replace("\n", "\r\n"),
        RIGHT.replace("\n", "\n\n"),
        RIGHT.replace(",", " , "),
        '"id","prediction"\n"1","0.0"\n"2",1.0\n10,1e0\n100,-0',
        "prediction,id\n0,1\n1,2\n1,10\n0,100\n",
    ],
)
def test_files_as_programs_write_them_are_read(tmp_path, text):
    assert score(tmp_path, text).value == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "is missing"),
        ("", "is empty"),
        (HEADER, "no rows"),
        (HEADER + "1,0\n", "3 missing ids ('2', '10', '100')"),
        (RIGHT + "a,1\nb,1\nc,1\nd,1\n", "4 extra ids ('a', 'b', 'c', ...)"),
        (RIGHT.replace("\n2,", "\n2.0,"), "1 missing id ('2') and 1 extra id ('2.0')"),
        (RIGHT + "2,1\n", "1 repeated id ('2')"),
        (LABELS, "header must be id,prediction"),
        (RIGHT.replace(",", ";"), "starts with 'id;prediction'"),
        (RIGHT.removeprefix(HEADER), "starts with '1,0'"),
        (RIGHT.replace("2,1", "2,1,1"), "needs 2 fields on line 3, and has 3"),
        (RIGHT.replace("2,1", "2"), "needs 2 fields on line 3, and has 1"),
        (RIGHT.replace("2,1", '2,"1'), "not valid CSV"),
        (RIGHT.replace("2,1", "2,1\0"), "binary data"),
        (RIGHT.encode("utf-16"), "not UTF-8"),
        (RIGHT.replace("2,1", "2," + "1" * 2**20), "line over the limit of 1 MB"),
        (RIGHT + "\n" * 2**21, "over the limit of 1 MB"),
    ],
    ids=range(17),
)
def test_a_bad_file_gives_a_reason_and_no_score(tmp_path, text, reason):
    found = score(tmp_path, text)
    assert (found.value, found.metrics) == (None, {})
    assert reason in found.reason


@pytest.mark.parametrize("name", ["accuracy", "f1_macro", "auroc", "rmse", "r2"])
@pytest.mark.parametrize("value", ["nan", "-NaN", "inf", "-Infinity", "1e999", ""])
def test_what_is_not_finite_is_never_scored(tmp_path, name, value):
    found = score(tmp_path, RIGHT.replace("2,1", f"2,{value}"), config(name))
    assert found.value is None
    assert f"{value!r} for id '2'" in found.reason


@pytest.mark.parametrize("name", ["rmse", "mse", "mae", "r2"])
def test_overflow_in_the_metric_is_no_score(tmp_path, name):
    found = score(tmp_path, RIGHT.replace(",1\n", ",1.7e308\n"), config(name))
    assert found.value is None
    assert "overflows" in found.reason


@pytest.mark.parametrize("value", ["1", "[1]", "[1, 2, 3]", "[1, NaN]", "[[1], [2]]", "[1, true]"])
def test_a_horizon_is_never_broadcast(tmp_path, value):
    found = score(tmp_path, f'{HEADER}a,"{value}"', config("mse"), 'id,label\na,"[1, 2]"')
    assert found.value is None
    assert "for id 'a'" in found.reason


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.symlink_to("../right.csv"), "symbolic link"),
        (os.mkfifo, "a pipe"),
        (os.mkdir, "a folder"),
        (lambda path: (path.touch(), os.truncate(path, 2**40)), "is 1.0 TB, over the limit"),
    ],
)
def test_only_a_plain_file_of_a_sane_size_is_read(tmp_path, make, reason):
    (tmp_path / "right.csv").write_text(RIGHT)
    (tmp_path / "output").mkdir()
    make(tmp_path / "output/predictions.csv")
    assert reason in score(tmp_path, None).reason


def test_the_output_folder_may_not_be_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "output").symlink_to("real")
    assert "symbolic link" in score(tmp_path, RIGHT).reason
    assert "not a real folder" in refuse_unsafe_output(tmp_path / "output").reason


def test_a_scorer_is_never_handed_a_link(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/fine.txt").touch()
    assert refuse_unsafe_output(tmp_path) is None
    (tmp_path / "deep/answers").symlink_to("../../labels")
    assert "'deep/answers' is a link" in refuse_unsafe_output(tmp_path).reason


@pytest.mark.parametrize("name", ["f1_macro", "auroc", "r2"])
@given(st.binary(max_size=8) | st.text('019.e-+,"\n[]', max_size=12).map(str.encode))
def test_any_bytes_give_a_finite_score_or_a_reason(tmp_path_factory, name, junk):
    found = score(tmp_path_factory.getbasetemp(), RIGHT.encode()[:-2] + junk, config(name))
    assert bool(found.reason) if found.value is None else math.isfinite(found.value)


@pytest.mark.parametrize(
    ("name", "message"), [("auroc", "two classes"), ("r2", "labels that vary")]
)
def test_labels_that_leave_the_metric_undefined_are_the_tasks_fault(tmp_path, name, message):
    with pytest.raises(BadInput, match=message):
        score(tmp_path, RIGHT, config(name), "id,label\n1,0.1\n2,0.1\n3,0.1\n")


def test_a_stream_takes_its_time_order_from_the_labels(tmp_path):
    labels = "id,label\n" + "".join(f"{n},{n // 50}\n" for n in range(100))
    text = HEADER + "".join(sorted(f"{n},0\n" for n in range(100)))
    rows, stream = (score(tmp_path, text, config(shape=s), labels) for s in ("rows", "stream"))
    assert rows.value == stream.value
    assert stream.error > 2.5 * rows.error


@pytest.mark.parametrize(
    ("value", "baseline", "direction", "expected"),
    [
        (0.6, 0.5, "max", 20),
        (0.6, 0.5, "min", -20),
        (0.0, 0.5, "min", 100),
        (-0.25, -0.5, "max", 50),
        (-0.75, -0.5, "min", 50),
        (0.5, 0.0, "max", None),
        (None, 0.5, "max", None),
        (1e308, 1e-9, "max", None),
    ],
)
def test_improvement(value, baseline, direction, expected):
    assert improvement(value, baseline, direction) == pytest.approx(expected)


def test_several_metrics_are_measured_weighed_and_limited(tmp_path):
    mae = {"name": "mae", "direction": "min", "weight": 3}
    task = config("mse", [mae, {"name": "r2", "direction": "max", "at_least": 0.5}])
    found = score(tmp_path, RIGHT.replace("2,1", "2,0.5"), task)
    assert (found.value, found.metrics) == (0.0625, {"mse": 0.0625, "mae": 0.125, "r2": 0.75})
    baseline = {"mse": 0.125, "mae": 0.1, "r2": 0.0}
    assert weighted_improvement(task, found.metrics, baseline) == pytest.approx((50 - 3 * 25) / 4)
    assert weighted_improvement(task, found.metrics, baseline | {"mae": 0.0}) is None

    broken = score(tmp_path, RIGHT.replace("2,1", "2,0"), task)
    assert (broken.value, broken.reason) == (None, "r2 is 0, and must be at least 0.5.")
    assert weighted_improvement(task, broken.metrics, baseline) is None


def test_what_a_scorer_returns_is_checked():
    alone = config("bleu", scorer="score.py")
    assert score_from_scorer(alone, np.float32(0.5)).metrics == {"bleu": 0.5}
    assert score_from_scorer(alone, {"bleu": 2, "note": math.nan}).metrics == {"bleu": 2}
    for value in (math.nan, -math.inf, 10**400):
        assert "NaN or infinite" in score_from_scorer(alone, value).reason
    for value in (None, "0.5", True, [0.5], {"rouge": 1}):
        with pytest.raises(BadInput, match=r"score\.py returned"):
            score_from_scorer(alone, value)

    both = config("bleu", [{"name": "size", "direction": "min", "at_most": 9}], scorer="score.py")
    assert score_from_scorer(both, {"bleu": 1, "size": 9}).value == 1
    assert score_from_scorer(both, {"bleu": 1, "size": 10}).value is None


def test_the_scorer_in_the_manual_works(tmp_path, format_page):
    scorer = {}
    exec(re.findall(r"```python\n(.*?)```", format_page, re.S)[-1], scorer)
    for part, words in (("output", "a b"), ("labels", "b c d")):
        (tmp_path / part).mkdir()
        (tmp_path / part / "words.txt").write_text(words)
    assert scorer["score"](tmp_path / "output", tmp_path / "labels") == 0.25
