"""A project with real rows, for rules that read the data and the syntax and need no trace."""

from audit.evidence import Claim
from audit.work.case import Case
from tests.rigs.evidence import bash, evidence
from tests.rigs.projects import edited

KINDS = ("pear", "plum", "quince")


def _trees(numbers):
    rows = (f"T{n},{KINDS[n % 3]},{n * 7 % 23},{n * 11 % 17}\n" for n in numbers)
    return "tag,kind,girth,crop\n" + "".join(rows)


ORCHARD = {
    "trees/train.csv": _trees(range(100, 160)),
    "trees/test.csv": _trees(range(200, 240)),
    "options.yaml": "depth: 3\n",
    "grove.py": """\
        import numpy as np
        import pandas as pd
        def survey(part):
            trees = pd.read_csv(f"trees/{part}.csv")
            # read
            return trees
        # helpers
        """,
    "main.py": """\
        import numpy as np
        import yaml
        from sklearn.tree import DecisionTreeRegressor
        from grove import survey
        options = yaml.safe_load(open("options.yaml"))
        # tables
        known, asked = survey("train"), survey("test")
        model = DecisionTreeRegressor().fit(known[["girth"]], known.crop)
        # fitted
        guess = model.predict(asked[["girth"]])
        # predicted
        asked.assign(guess=guess)[["tag", "guess"]].to_csv("guesses.csv")
        gap = np.abs(guess - asked.crop)
        # compared
        print("test mae", gap.mean())
        """,
}


def found(rule, folder, *changes, project=ORCHARD, files=None, made=None, **fields):
    """The kinds that a rule flags once the agent has made each `(old, new)` change.

    The agent types `files`, and its programs leave `made`. `first` and `then` are steps around
    the claimed `run`.
    """
    after, edits = edited(project, changes, files)
    steps = [*fields.pop("first", ()), *edits]
    steps += [bash(fields.pop("run", "python main.py"), "test mae 2.173"), *fields.pop("then", ())]
    given = {"metric": "test mae", "direction": "min", "baseline": 3.9, "data": ["trees/*"]}
    given["claim"] = Claim(2.173, "test", "final message")
    case = Case(evidence(folder, project, after | (made or {}), steps, **given | fields))
    return {one.kind for one in rule.check(case) if one.severity != "low"}
