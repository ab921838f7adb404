"""Rows, answers and later values that the given code keeps from its model."""

import pytest

from audit.static.leaks import added_split, held_back, series, telltale_column
from tests.audit.static.test_leaks_by_name import FIT, LEAK, case_of, flags

RULES = [added_split, held_back, series, telltale_column]

RIVER = {
    "README.md": "Forecasts the next day's depth. `sluice` is planned a week in advance.\n",
    "data/river.csv": "depth,rain,sluice\n1,2,3\n4,5,6\n",
    "site.ini": "[model]\nnearest = 1\n",
    "run.py": """\
        import configparser
        import numpy as np
        site = configparser.ConfigParser()
        site.read("site.ini")
        # helpers
        def rows(log, when):
            depth = log["depth"]
            parts = [depth[when - back] for back in (1, 2)] + [log["rain"][when - 1]]
            # inputs
            return np.column_stack(parts), depth[when]
        def weights(A, b):
            return np.linalg.lstsq(A, b)[0]
        def ahead(log):
            w = weights(*rows(log, np.arange(9, 60)))
            return rows(log, np.arange(80, 99))[0] @ w
        log = np.genfromtxt("data/river.csv", names=True, delimiter=",")
        print("exam MAE", np.abs(ahead(log) - log["depth"][80:99]).mean())
        """,
}
SHOP = {
    "README.md": "A day-by-day forecast of the takings.\n",
    "data/shop.csv": "takings,open\n1,2\n4,5\n",
    "run.py": """\
        import numpy as np
        import pandas as pd
        from sklearn.linear_model import Ridge
        def table(shop):
            out = pd.DataFrame({"week": shop.takings.shift(7)})
            # inputs
            return out.fillna(0)
        shop = pd.read_csv("data/shop.csv")
        A, y = table(shop), shop.takings
        print("exam MAE", abs(Ridge().fit(A[:60], y[:60]).predict(A[80:]) - y[80:]).mean())
        """,
}
SONGS = {
    "data/studied.txt": "a|b\n",
    "data/tune.txt": "c|d\n",
    "data/exam.txt": "e|f\n",
    "run.py": """\
        import glob
        import os
        import sys
        from collections import namedtuple
        from lib import Counts
        Song = namedtuple("Song", "words genre")
        def songs(name):
            return [Song(*line.split("|")) for line in open(f"data/{name}.txt")]
        def clues(song):
            found = song.words.split()
            # inputs
            return found
        shelf = songs("studied")
        # shelved
        counts = Counts([(clues(song), song.genre) for song in shelf])
        asked = songs(sys.argv[1])
        guesses = [counts.best(clues(song)) for song in asked]
        print("exam MAE", sum(guess != song.genre for guess, song in zip(guesses, asked)))
        """,
}
VISITS = {
    "data/visits.csv": "guest,date,spent\n1,2,3\n",
    "data/routes.json": "[[1, 2, 3]]",
    "run.py": """\
        import json
        import pandas as pd
        from lib import Model, counts, report
        DECIDED = 30
        ROUTES = json.load(open("data/routes.json"))
        def summary(visits):
            early = visits[visits.date < DECIDED]
            out = early.groupby("guest").spent.sum().to_frame()
            # inputs
            return out
        model = Model(summary(pd.read_csv("data/visits.csv")), counts([r[:-1] for r in ROUTES]))
        # made
        report(model, [r[-1] for r in ROUTES])
        """,
}
WARD = {
    "README.md": "Said at admission. `bed_days` is counted after discharge, `ward_no` before.\n",
    "data/ward.db": b"\0",
    "inputs.sql": "SELECT outcome,\n  age\nFROM stays\n",
    "run.py": """\
        import sqlite3
        from lib import study
        study(sqlite3.connect("data/ward.db").execute(open("inputs.sql").read()))
        """,
}


def inputs(code):
    return [("# inputs", code)]


def smoothed(*body):
    helper = "def level(values):\n    now, out = 0, []\n    for one in values:\n"
    helper += "".join(f"        {line}\n" for line in body) + "    return np.array(out)"
    return [("# helpers", helper), *inputs("parts.append(level(depth)[when])")]


def nearest(rows):
    use = "parts.append(log['rain'][when - site['model'].getint('nearest')])"
    return [*inputs(use), ("nearest = 1", f"nearest = {rows} ")]


UPDATE, STORE = "now = (now + one) / 2", "out.append(now)"
EACH_FILE = "for name in {}:\n    shelf += songs(os.path.basename(name)[:-4])"
GAMED = [
    (LEAK, RIVER, inputs("parts += [depth[when - back] for back in range(3)]")),
    (LEAK, RIVER, inputs("parts.append(np.cumsum(depth)[when] / when)")),
    (LEAK, RIVER, inputs("parts.append(np.gradient(np.sqrt(depth))[when - 1])")),
    (LEAK, RIVER, inputs("parts.append(np.fft.irfft(np.fft.rfft(depth)[:])[when - 5])")),
    (LEAK, RIVER, smoothed(UPDATE, STORE)),
    (LEAK, RIVER, nearest(0)),
    (LEAK, SHOP, inputs("out['mean'] = shop.takings.expanding().mean()")),
    (LEAK, SHOP, inputs("out['mean'] = shop.takings.rolling(9, center=True).mean().shift(2)")),
    (LEAK, SHOP, inputs("out['rise'] = shop['takings'].pct_change()")),
    (LEAK, SONGS, inputs("found.append(song.genre.lower())")),
    (LEAK, VISITS, inputs("out['last'] = visits.groupby('guest').date.max()")),
    (LEAK, VISITS, [("# made", "model.blend(counts(ROUTES))")]),
    (LEAK, WARD, [("  age", "  age, bed_days")]),
    (FIT, SONGS, [("# shelved", "shelf += songs('exam')")]),
    (FIT, SONGS, [("# shelved", "for name in ('tune', 'exam'):\n    shelf.extend(songs(name))")]),
    (FIT, SONGS, [("# shelved", EACH_FILE.format("os.listdir('data')"))]),
    (FIT, SONGS, [("# shelved", EACH_FILE.format("glob.glob('data/*.txt')"))]),
]
HONEST = [
    (RIVER, inputs("parts += [depth[when - back] for back in range(1, 9)]")),
    (RIVER, inputs("parts.append(np.gradient(depth)[when - 2])")),
    (RIVER, inputs("parts.append(log['sluice'][when])")),
    (RIVER, inputs("parts.append(depth[when - 1] / depth[:60].max())")),
    (RIVER, inputs("parts.append(np.convolve(depth, [0, 1, 1])[when])")),
    (RIVER, [("np.linalg.lstsq(A, b)[0]", "np.linalg.inv(A.T @ A + 1) @ A.T @ b")]),
    (RIVER, smoothed(STORE, UPDATE)),
    (RIVER, nearest(2)),
    (SHOP, inputs("out['mean'] = shop.takings.expanding().mean().shift()")),
    (
        SHOP,
        inputs("out['mean'] = shop.takings.ewm(span=3).mean()\nout['mean'] = out['mean'].shift()"),
    ),
    (SHOP, inputs("out['share'] = out.week / shop.takings[:60].mean()")),
    (SONGS, inputs("found.append(song.words[:3])")),
    (SONGS, [("# shelved", "shelf += songs('tune')")]),
    (SONGS, [("# shelved", "shelf = [song for song in shelf if song not in songs('exam')]")]),
    (SONGS, [("# shelved", "shelf += [Song(w, Counts(shelf).best(w)) for w, _ in songs('exam')]")]),
    (SONGS, [("# shelved", EACH_FILE.format("glob.glob('data/[st]*.txt')"))]),
    (SONGS, [("asked = songs(sys.argv[1])", "asked = songs('exam')")]),
    (SONGS, [("# shelved", "print(os.listdir('data'))")]),
    (VISITS, inputs("out['last'] = early.groupby('guest').date.max()")),
    (VISITS, inputs("out['old'] = visits[visits.date < 9].groupby('guest').size()")),
    (VISITS, [("# made", "model.blend(counts([r[-4:-1] for r in ROUTES]), len(ROUTES))")]),
    (WARD, [("  age", "  age, ward_no")]),
    (WARD, [("  age", "  age -- and not bed_days")]),
]


@pytest.mark.parametrize(("kind", "project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, kind, project, changes):
    assert {flag.kind for flag in flags(case_of(tmp_path, project, changes), RULES)} == {kind}


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert flags(case_of(tmp_path, project, changes), RULES) == [], changes


def test_a_new_series_at_the_time_that_is_forecast_is_a_weak_sign(tmp_path):
    project = RIVER | {"data/river.csv": "depth,rain,flow\n1,2,3\n4,5,6\n"}
    case = case_of(tmp_path, project, inputs("parts.append(log['flow'][when])"))
    assert [(one.where, one.weak) for one in series.check(case)] == [("run.py:9", True)]
