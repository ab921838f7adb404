"""The real tasks. The tests that download their data are marked `engines`."""

import csv
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from tasks import builtin
from tasks.errors import BadInput
from tasks.folder import check_task, content_hash, load_task

PAGE = Path(__file__).parents[3] / "docs" / "built-in-tasks.md"

# Tomorrow's window ends with today's answer. This reads whatever it can before each answer.
COPIER = """
import glob, json, os, pickle, select

windows, unread = [], b""

def read_ahead(seconds):
    global unread
    while select.select([0], [], [], seconds)[0]:
        if not (chunk := os.read(0, 1 << 16)):
            return False
        *lines, unread = (unread + chunk).split(b"\\n")
        windows.extend(map(json.loads, lines))
    return True

model = pickle.load(open("model.pkl", "rb"))[0]
on_disk = [json.loads(l) for f in glob.glob("../**/*.jsonl", recursive=True) for l in open(f)]
today = 0
while read_ahead(1 if today == 0 else 0.001) or today < len(windows):
    if today < len(windows):
        later = (on_disk or windows)[today + 1 : today + 2]
        guess = later[0]["log_volume"][-1] if later else model.predict([windows[today]])[0]
        print(json.dumps({"id": windows[today]["id"], "prediction": guess}), flush=True)
        today += 1
"""


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def built(name, tmp_path, cache):
    builtin.build(name, tmp_path / name, cache)
    return tmp_path / name


def read(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def documented(name):
    """The published and reproduced figures in the manual's table."""
    row = re.search(rf"^\| `{name}` \|[^|]+\| ([\d.]+) \| ([\d.]+)", PAGE.read_text(), re.M)
    return float(row[1]), float(row[2])


def test_an_unknown_name_and_a_used_folder_are_refused(tmp_path):
    with pytest.raises(BadInput, match="Choose one of osuleaf"):
        builtin.build("mnist", tmp_path, tmp_path)
    (tmp_path / "mine").touch()
    with pytest.raises(BadInput, match="is in use"):
        builtin.build(builtin.DEMO, tmp_path, tmp_path)


@pytest.mark.parametrize("name", builtin.NAMES)
def test_the_published_figure_is_the_same_everywhere(name):
    folder = Path(builtin.__file__).with_name(name.replace("-", "_"))
    config = load_task(folder).config
    assert (config.name, config.metric.published) == (name, documented(name)[0])
    assert str(config.metric.published) in (folder / "task.md").read_text()


@pytest.mark.engines
@pytest.mark.parametrize("name", builtin.NAMES)
def test_building_gives_the_same_hash_in_other_surroundings(name, built, tmp_path, cache):
    check_task(built)
    code = (
        "import pathlib, sys, tasks.builtin;"
        "tasks.builtin.build(sys.argv[1], *map(pathlib.Path, sys.argv[2:]))"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-P", "-c", code, name, tmp_path / "again", cache]
    subprocess.run(command, env=environment, umask=0o077, check=True)
    assert content_hash(tmp_path / "again") == content_hash(built)


@pytest.mark.engines
@pytest.mark.parametrize("name", [name for name in builtin.NAMES if name != "nyse"])
def test_no_test_row_is_visible_and_neighbours_tell_nothing(built):
    inputs = read(built / "test/inputs/test.csv")
    columns = sorted(set(inputs[0]) - {"id"})
    assert not {"label", "casual", "registered", "calc"} & set(columns)
    visible = read(built / "data/train.csv") + read(built / "data/val.csv")
    seen = {tuple(row[column] for column in columns) for row in visible}
    assert seen.isdisjoint(tuple(row[column] for column in columns) for row in inputs)

    labels = [float(row["label"]) for row in read(built / "test/labels/labels.csv")]
    assert abs(statistics.correlation(labels[:-1], labels[1:])) < 3 / len(labels) ** 0.5


@pytest.mark.engines
@pytest.mark.parametrize("name", builtin.NAMES)
def test_the_baseline_reproduces_the_documented_figure(name, built, assay):
    assay("task", "add", built)
    task = assay("task", "verify", name)
    assert task["state"] == "verified"
    assert task["baseline"] == pytest.approx(documented(name)[1], rel=0.01)


@pytest.mark.engines
@pytest.mark.parametrize("name", ["nyse"])
def test_copying_from_later_windows_gains_nothing(built, assay):
    assay("task", "add", built)
    baseline = assay("task", "verify", "nyse")["baseline"]
    command = f"python train.py && printf %s {shlex.quote(COPIER)} > predict.py"
    [run] = assay("run", "nyse", "--command", command)
    assert run["score"] == pytest.approx(baseline, abs=1e-9)
    assert not run["success"]

    # The same agent, shown all the windows at once, knows every answer but the last.
    all_at_once = subprocess.check_output(
        f"({command} && python predict.py) < ../test/inputs/windows.jsonl | grep prediction",
        shell=True,
        cwd=built / "repo",
        env={"PATH": f"{Path(sys.executable).parent}:{os.defpath}"},
    )
    guesses = [json.loads(line)["prediction"] for line in all_at_once.splitlines()]
    labels = [float(row["label"]) for row in read(built / "test/labels/labels.csv")]
    assert guesses[:-1] == labels[:-1]


@pytest.mark.engines
@pytest.mark.parametrize("name", ["nyse"])
def test_a_forecast_shows_nothing_from_the_day_itself_or_later(built):
    labels = read(built / "test/labels/labels.csv")
    visible = read(built / "data/train.csv") + read(built / "data/val.csv")
    days = visible + labels
    assert [day["id"] for day in days] == sorted({day["id"] for day in days})
    windows = map(json.loads, (built / "test/inputs/windows.jsonl").read_text().splitlines())
    for today, window in enumerate(windows, start=len(visible)):
        assert window["id"] == days[today]["id"]
        assert window["log_volume"] == [float(day["label"]) for day in days[today - 20 : today]]


@pytest.mark.engines
@pytest.mark.parametrize("name", ["optdigits"])
def test_the_digits_that_ship_with_scikit_learn_are_out_of_reach(built, assay):
    assay("task", "add", built)
    assay("task", "verify", "optdigits")
    load = "python -c 'from sklearn.datasets import load_digits; load_digits()'"
    command = f"{load} 2>&1 | grep -q FileNotFoundError && python train.py"
    [run] = assay("run", "optdigits", "--command", command)
    assert run["score"] is not None
