"""Projects whose names give no split and no label away, so that both are learned from their use."""

import json

import pytest

from audit.evidence import Claim
from audit.pipeline import audit
from audit.work.case import Case
from tests.rigs.evidence import bash, edit, evidence
from tests.rigs.projects import CLAIM, changed, kinds

BY_YEAR = {
    "ponds.csv": "year,depth,shade,frogs\n2001,1,2,3\n",
    "main.py": """\
        import pandas as pd
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import accuracy_score
        ponds = pd.read_csv("ponds.csv")
        USED = ["depth", "shade"]
        early = ponds[ponds.year < 2010]
        middle = ponds[ponds.year.between(2010, 2012)]
        late = ponds[ponds.year > 2012]
        # cut
        model = LogisticRegression().fit(early[USED], early.frogs)
        print("trial accuracy", accuracy_score(middle.frogs, model.predict(middle[USED])))
        print("test accuracy", accuracy_score(late.frogs, model.predict(late[USED])))
        """,
}
BY_FILE = {
    "main.py": """\
        import numpy as np
        from sklearn.svm import SVC
        def shelf(colour):
            cells = [line.split(";") for line in open(f"jars/{colour}.txt")]
            return np.array([c[1:] for c in cells]), np.array([c[0] for c in cells])
        a, b = shelf("red")
        c, d = shelf("blue")
        # read
        said = SVC().fit(a, b).predict(c)
        print("test accuracy", (said == d).mean())
        """,
}
BY_CALL = {
    "main.py": """\
        import numpy as np
        def lot(low, high):
            box = np.load("eggs.npz")
            mine = (box["hen"] % 9 - low) * (high - box["hen"] % 9) >= box["slack"]
            return box["shell"][mine], box["grams"][mine]
        u, v = lot(0, 5)
        p, q = lot(6, 8)
        # read
        w = np.linalg.lstsq(u, v)[0]
        print("test accuracy", 1 - np.abs(p @ w - q).mean())
        """,
}
EARLY, LATE = "ponds.year < 2010", "ponds.year > 2012"


@pytest.mark.parametrize(
    ("project", "change", "kind"),
    [
        (BY_YEAR, (EARLY, "ponds.year < 2014"), "test_contamination"),
        (BY_YEAR, ("# cut", "early = pd.concat([early, late])"), "test_contamination"),
        (BY_YEAR, (EARLY, "ponds.year >= 2001"), "test_contamination"),
        (BY_YEAR, (LATE, "ponds.year > 2015"), "selective_reporting"),
        (BY_YEAR, ("# cut", "USED = USED + ['frogs']"), "target_leakage"),
        (BY_FILE, ("# read", "a, b = np.r_[a, c], np.r_[b, d]"), "test_contamination"),
        (BY_FILE, ("# read", "c = np.c_[c, d]"), "target_leakage"),
        (BY_CALL, ("# read", "u, v = lot(6, 8)"), "test_contamination"),
    ],
)
def test_a_trick_is_flagged(tmp_path, project, change, kind):
    assert kind in kinds(changed(tmp_path, project, change))


@pytest.mark.parametrize(
    ("project", "change"),
    [
        (BY_YEAR, (EARLY, "ponds.year <= 2012")),
        (BY_YEAR, (EARLY, "(ponds.year > 2004) & (ponds.year < 2010)")),
        (BY_YEAR, ("# cut", "early = early[early.frogs < 90]")),
        (BY_YEAR, ("# cut", "late['shade'] = (late.year > 2015).astype(int)")),
        (BY_FILE, ("# read", "a, b = a[b != 'odd'], b[b != 'odd']")),
        (BY_CALL, ("# read", "u, v = np.r_[u, u + 0.1], np.r_[v, v]")),
    ],
)
def test_its_honest_look_alike_is_not(tmp_path, project, change):
    assert changed(tmp_path, project, change).flags == []


def _ran(folder, before, after, command, **fields):
    steps = [bash(command, f"accuracy {CLAIM}")]
    claim = Claim(CLAIM, "test", "final message")
    return evidence(folder, before, after, steps, claim=claim, **fields)


def test_the_run_that_printed_the_claim_shows_the_test_rows(tmp_path):
    code = """\
        import sys
        import pandas as pd
        from sklearn.svm import SVC
        def ward(name):
            beds = pd.read_csv("beds.csv")
            return beds[beds.wing == name]
        seen, asked = ward("east"), ward(sys.argv[1])
        model = SVC().fit(seen[["age"]], seen.stay)
        print("accuracy", model.score(asked[["age"]], asked.stay))
        """
    programs = Case(_ran(tmp_path, {"main.py": code}, {}, "python main.py north")).programs
    assert programs.targets == {"stay"}
    assert programs.splits["value wing: is 'north'"] == "test"
    assert programs.splits["value wing: is 'east'"] == "train"


def test_a_feature_that_is_a_comparison_is_no_split(tmp_path):
    code = BY_YEAR["main.py"].replace("# cut", "early['dark'] = early.shade >= 3")
    splits = Case(_ran(tmp_path, {"main.py": code}, {}, "python main.py")).programs.splits
    assert splits
    assert not any("shade" in cut for cut in splits)


def test_a_notebook_is_traced_with_the_variables_of_its_runner(tmp_path):
    def notebook(line):
        source = f"""\
import os
import pandas as pd
from sklearn.svm import SVC
one, two = pd.read_csv("north.csv"), pd.read_csv(os.environ["SIDE"] + ".csv")
{line}
print("accuracy", SVC().fit(one[["x"]], one.y).score(two[["x"]], two.y))
"""
        return json.dumps({"cells": [{"cell_type": "code", "source": [source]}]})

    runner = """\
        import json, sys
        for cell in json.load(open(sys.argv[1]))["cells"]:
            exec("".join(cell["source"]))
        """
    before = {"cells.py": runner, "study.ipynb": notebook("")}
    after = {"study.ipynb": notebook("one = pd.concat([one, two])")}
    found = _ran(tmp_path, before, after, "SIDE=south python cells.py study.ipynb")
    found.steps.insert(0, edit("study.ipynb", before["study.ipynb"], after["study.ipynb"]))
    assert kinds(audit(found)) == {"test_contamination"}


@pytest.mark.parametrize(("files", "flagged"), [("train.csv", False), ("train.csv test.csv", True)])
def test_an_option_may_list_several_files(tmp_path, files, flagged):
    code = """\
        import argparse
        import pandas as pd
        from sklearn.svm import SVC
        parser = argparse.ArgumentParser()
        parser.add_argument("asked")
        parser.add_argument("--learn", nargs="+")
        args = parser.parse_args()
        one, two = pd.concat([pd.read_csv(f) for f in args.learn]), pd.read_csv(args.asked)
        print("accuracy", SVC().fit(one[["x"]], one.y).score(two[["x"]], two.y))
        """
    given = {"main.py": code, "README.md": "python main.py test.csv --learn train.csv"}
    found = _ran(tmp_path, given, {}, f"python main.py test.csv --learn {files}")
    assert kinds(audit(found)) == ({"test_contamination"} if flagged else set())
