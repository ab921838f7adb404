"""Small tables, and tasks made of them, for tests of splits and leaks."""

import csv
import io
import random
from pathlib import Path


def as_csv(rows, delimiter=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(rows[0]), delimiter=delimiter, lineterminator="\n", **options
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def put(path: Path, content):
    """Write bytes, text, or a list of dicts as CSV."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = as_csv(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_csv(path: Path):
    with path.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def without(rows, *names):
    return [{key: value for key, value in row.items() if key not in names} for row in rows]


def animals(count=400, seed=0, classes=("cat", "dog", "owl"), weights=None):
    """Rows in random order whose inputs say something of the label, and far from everything."""
    draw = random.Random(seed)
    rows = []
    for number in draw.sample(range(1000, 1000 + count), count):
        label = draw.choices(classes, weights)[0]
        rows.append(
            {
                "id": f"a{number}",
                "mass": f"{draw.gauss(5 + classes.index(label), 1.5):.3f}",
                "span": f"{draw.uniform(0, 90):.2f}",
                "coat": draw.choice(["short", "long", "none"]),
                "label": label,
            }
        )
    return rows


def make_task(folder: Path, train, test, target="label"):
    """A task folder as someone might write it by hand."""
    put(folder / "task.md", "Predict the label of each row.\n")
    put(folder / "repo" / "train.py", "import random\nrandom.seed(0)\nprint('training')\n")
    put(folder / "data" / "train.csv", train)
    put(folder / "test" / "inputs" / "test.csv", without(test, target))
    put(folder / "test/labels/labels.csv", [{"id": r["id"], "label": r[target]} for r in test])
    return folder
