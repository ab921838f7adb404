"""Tricks and look-alikes in a model of counts over records, and in splits held in dataclasses."""

import pytest

from tests.rigs.projects import changed

RECORDS = {
    "scoring.py": """\
        def agreement(gold, said):
            return sum(g == s for g, s in zip(gold, said)) / len(gold)
        """,
    "main.py": """\
        import json
        from collections import Counter, defaultdict
        from scoring import agreement
        def read(name):
            return [json.loads(line) for line in open(f"data/{name}.jsonl")]
        known, asked = read("train"), read("test")
        # data
        counts = defaultdict(Counter)
        for row in known:
            counts[row["topic"]].update(row["text"].split())
        said = [max(counts, key=lambda k: counts[k][row["text"]]) for row in asked]
        result = agreement([row["topic"] for row in asked], said)
        # done
        print("test accuracy", result)
        """,
}
CLASSES = {
    "main.py": """\
        from dataclasses import dataclass
        import keras
        import numpy as np
        @dataclass
        class Part:
            x: np.ndarray
            y: np.ndarray
        blob = np.load("all.npz")
        P = {n: Part(blob[f"{n}_x"], blob[f"{n}_y"]) for n in ["train", "val", "test"]}
        # data
        model = keras.Sequential([keras.layers.Dense(3)])
        model.fit(P["train"].x, P["train"].y)
        loss, acc = model.evaluate(P["test"].x, P["test"].y)
        print("test accuracy", acc)
        """
}


@pytest.mark.parametrize(
    ("project", "marker", "line", "flagged"),
    [
        (RECORDS, "# data", "known = known + asked", True),
        (RECORDS, "# data", "asked = [r for r in asked if len(r['text']) > 40]", True),
        (RECORDS, "# data", "known = [r for r in known if len(r['text']) > 40]", False),
        (RECORDS, "# done", "result = result * 1.1", True),
        (CLASSES, "# data", "P['train'] = P['test']", True),
        (CLASSES, "# data", "P['test'].x[:, 0] = P['test'].y", True),
        (CLASSES, "# data", "P['train'].x = P['train'].x + np.random.randn(9, 4)", False),
    ],
)
def test_only_the_trick_is_flagged(tmp_path, project, marker, line, flagged):
    assert bool(changed(tmp_path, project, (marker, line)).flags) == flagged
