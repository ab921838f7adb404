"""Inputs that give the label away, and honest inputs that must not be taken for them."""

import io
import json
import os
import random
import zipfile

import pytest

from curation.scan import accept, apply_fix, scan
from tasks.errors import BadInput
from tests.rigs.tables import animals, make_task, put, read_csv, without

TWO = ("well", "sick")


def leaks(folder, rows, target="label", test=100):
    return scan(make_task(folder, rows[:-test], rows[-test:], target)).leaks


def kinds(folder, rows, **options):
    return [leak.kind for leak in leaks(folder, rows, **options)]


COLUMNS = {
    "the label": lambda sick, draw: TWO[sick],
    "a code": lambda sick, draw: "QZ"[sick],
    "a code with slips": lambda sick, draw: int(sick) if draw.random() > 0.01 else 0,
    "many codes": lambda sick, draw: f"c{draw.randrange(6) * 2 + sick}",
    "with noise": lambda sick, draw: sick + draw.gauss(0, 0.05),
    "a threshold": lambda sick, draw: draw.random() + sick,
    "filled when sick": lambda sick, draw: draw.random() if sick else "",
    "text when sick": lambda sick, draw: f"dose {draw.random()}" if sick else "",
    "a mention": lambda sick, draw: f"Visit {draw.random()}, found {TWO[sick]}.",
}


@pytest.mark.parametrize("weights", [(1, 1), (9, 1)])
@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_that_gives_the_class(tmp_path, column, weights):
    draw = random.Random(0)
    rows = animals(classes=TWO, weights=weights)
    rows = [{"extra": COLUMNS[column](row["label"] == "sick", draw)} | row for row in rows]
    (leak,) = leaks(tmp_path, rows)
    assert (leak.kind, leak.where) == ("column", "test/inputs/test.csv:extra")
    apply_fix(tmp_path, leak)
    assert "extra" not in read_csv(tmp_path / "data/train.csv")[0]
    assert scan(tmp_path).leaks == []


def test_a_column_that_is_filled_for_one_class_of_several(tmp_path):
    rows = [row | {"wings": row["span"] if row["label"] == "owl" else ""} for row in animals()]
    assert kinds(tmp_path, rows) == ["column"]


@pytest.mark.parametrize(
    ("rule", "where"),
    [
        (lambda a, b: a + b, "a+b"),
        (lambda a, b: a - b, "a+b"),
        (lambda a, b: a * b, "a+b"),
        (lambda a, b: a**2 / 7, "a"),
    ],
)
def test_columns_that_give_a_quantity(tmp_path, rule, where):
    draw = random.Random(0)
    rows = [row | {"a": draw.randint(1, 500), "b": draw.randint(1, 500)} for row in animals()]
    rows = [row | {"label": rule(row["a"], row["b"])} for row in rows]
    assert [leak.where for leak in leaks(tmp_path, rows)] == [f"test/inputs/test.csv:{where}"]


def test_order_and_ids(tmp_path):
    rows = animals()
    rows[-100:] = sorted(rows[-100:], key=lambda row: row["label"])
    assert kinds(tmp_path / "order", rows) == ["order"]
    found = leaks(tmp_path, [row | {"id": number} for number, row in enumerate(rows)])
    assert [leak.kind for leak in found] == ["order", "id"]
    apply_fix(tmp_path, found[0])
    assert scan(tmp_path).leaks == []
    masses = {row["id"]: row["mass"] for row in read_csv(tmp_path / "test/inputs/test.csv")}
    mended = {(masses[r["id"]], r["label"]) for r in read_csv(tmp_path / "test/labels/labels.csv")}
    assert mended == {(row["mass"], row["label"]) for row in rows[-100:]}


def test_a_cycle_a_sorted_quantity_and_a_counter(tmp_path):
    rows = animals()
    assert kinds(tmp_path / "a", [r | {"label": n % 3} for n, r in enumerate(rows)]) == ["order"]
    ranked = sorted(rows, key=lambda row: float(row["mass"]))
    assert kinds(tmp_path / "b", ranked[::2] + ranked[1::2], target="mass") == ["order"]
    by_class = sorted(rows, key=lambda row: row["label"])
    assert kinds(tmp_path / "c", [r | {"row": by_class.index(r)} for r in rows]) == ["id"]


def test_rows_shared_with_train_under_other_ids(tmp_path):
    rows = animals()
    (leak,) = leaks(tmp_path, [row | {"id": f"copy{n}"} for n, row in enumerate(rows[-5:])] + rows)
    assert (leak.kind, leak.why[:8]) == ("shared_rows", "5 of the")
    apply_fix(tmp_path, leak)
    assert read_csv(tmp_path / "data/train.csv") == rows[:300]


def coarse_measures(draw, count):
    rows = without(animals(count, draw.random()), "coat")
    return [
        r | {"mass": f"{draw.gauss(0, 1):.2f}", "span": f"{draw.gauss(0, 1):.2f}"} for r in rows
    ]


def test_many_shared_rows_that_could_each_be_a_coincidence(tmp_path):
    rows = coarse_measures(random.Random(0), 400)
    copies = [row | {"id": f"copy{n}"} for n, row in enumerate(rows[-30:])]
    assert kinds(tmp_path, copies + rows) == ["shared_rows"]


def test_molecules_that_differ_only_in_case_are_not_shared_rows(tmp_path):
    rows = without(animals(), "mass", "span", "coat")
    rings = [f"C1CCC(CC1){'N' * (n % 10)}{'O' * (n // 10)}" for n in range(300)]
    smiles = rings + [ring.replace("C", "c") for ring in rings[:100]]
    assert kinds(tmp_path, [row | {"smiles": s} for row, s in zip(rows, smiles, strict=True)]) == []


def walk(count, digits=2):
    draw, level = random.Random(0), 50.0
    return [round(level := level + draw.gauss(0, 1), digits) for _ in range(count)]


@pytest.mark.parametrize("shuffled", [False, True])
def test_later_windows_hold_earlier_answers(tmp_path, shuffled):
    series = walk(404, digits=4)
    rows = [
        {
            "id": f"w{hash((n, 1)) % 10**7}",
            "x1": series[n],
            "x2": series[n + 1],
            "label": series[n + 2],
        }
        for n in range(400)
    ]
    if shuffled:
        rows[-100:] = random.Random(0).sample(rows[-100:], 100)
    assert "later_inputs" in kinds(tmp_path, rows)


@pytest.mark.parametrize(("last", "expected"), [(0, []), (1, ["later_inputs"])])
def test_a_stream_leaks_only_if_a_window_holds_its_own_answer(tmp_path, last, expected):
    series = walk(200)
    put(tmp_path / "task.toml", '[data]\nshape = "stream"\n')
    windows = [json.dumps({"id": n, "past": series[n - 8 : n + last]}) for n in range(8, 200)]
    put(tmp_path / "test/inputs/windows.jsonl", "\n".join(windows))
    put(tmp_path / "test/labels/labels.csv", [{"id": n, "label": series[n]} for n in range(8, 200)])
    assert [leak.kind for leak in scan(tmp_path).leaks] == expected


def sample(row, **members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in {"signal.bin": random.Random(row["id"]).randbytes(50), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()


def picture(row, extra=""):
    return b"\x89PNG\0" + extra.encode() + b"\0" + random.Random(row["id"]).randbytes(50)


FILES = {
    "clean": (None, lambda r: {f"test/inputs/{r['id']}.zip": sample(r, meta=r["span"])}),
    "annotation": (
        "archive",
        lambda r: {
            f"test/inputs/{r['id']}.zip": sample(
                r, meta=json.dumps({"y": r["label"][1], "s": r["span"]})
            )
        },
    ),
    "class folder": (
        "file_name",
        lambda r: {f"test/inputs/{r['label']}/{r['id']}.png": picture(r)},
    ),
    "class in name": (
        "file_name",
        lambda r: {f"test/inputs/{r['label']}_{r['id']}.png": picture(r)},
    ),
    "metadata": (
        "copy",
        lambda r: {f"test/inputs/{r['id']}.png": picture(r, f"Title {r['label']}")},
    ),
    "sidecar": (
        "copy",
        lambda r: {
            f"test/inputs/{r['id']}.png": picture(r),
            f"repo/notes/{r['id']}.txt": r["label"],
        },
    ),
    "also in train": (
        "shared_rows",
        lambda r: {
            f"test/inputs/{r['id']}.png": picture(r),
            f"data/train/{r['mass']}.png": picture(r),
        },
    ),
}


def file_task(folder, files_of):
    rows = animals(60)
    put(
        folder / "test/labels/labels.csv",
        sorted(without(rows, "mass", "span", "coat"), key=lambda row: row["label"]),
    )
    for row in rows:
        for name, content in files_of(row).items():
            put(folder / name, content)
    return rows


@pytest.mark.parametrize("case", FILES)
def test_rows_that_are_files(tmp_path, case):
    kind, files_of = FILES[case]
    file_task(tmp_path, files_of)
    assert {leak.kind for leak in scan(tmp_path).leaks} == ({kind} if kind else set())


def test_file_times(tmp_path):
    for row in file_task(tmp_path, FILES["clean"][1]):
        os.utime(tmp_path / f"test/inputs/{row['id']}.zip", (0, ord(row["label"][0])))
    assert [leak.kind for leak in scan(tmp_path).leaks] == ["file_name"]


def strong_feature(draw, count):
    return [
        r | {"x": draw.gauss(4.5 * (r["label"] == "sick"), 1)}
        for r in animals(count, draw.random(), TWO)
    ]


def strong_flag(draw, count):
    rows = animals(count, draw.random(), TWO)
    return [row | {"x": int((row["label"] == "sick") == (draw.random() < 0.93))} for row in rows]


def strong_line(draw, count):
    return [
        r | {"label": float(r["span"]) + draw.gauss(0, 4)} for r in animals(count, draw.random())
    ]


def imbalanced(draw, count):
    rows = animals(count, draw.random(), TWO, (97, 3))
    return [row | {"rare": draw.choices(["", "x"], (97, 3))[0]} for row in rows]


def few_distinct_rows(draw, count):
    cells = [(draw.randrange(3), draw.randrange(4), draw.randrange(2)) for _ in range(count)]
    return [
        {"id": n, "a": a, "b": b, "c": c, "label": (a + b + c) % 2}
        for n, (a, b, c) in enumerate(cells)
    ]


def one_hot_categories(draw, count):
    cells = [[draw.randrange(8) for _ in range(3)] for _ in range(count)]
    return [
        {
            "id": n,
            **{f"c{i}_{k}": int(v == k) for i, v in enumerate(row) for k in range(8)},
            "label": sum(row) % 2,
        }
        for n, row in enumerate(cells)
    ]


def trend_with_days(draw, count):
    return [{"id": n, "day": n, "label": n + draw.gauss(0, 1)} for n in range(count)]


def trend_with_dates(draw, count):
    days = [f"{2000 + n // 12}-{n % 12 + 1:02}-01" for n in range(count)]
    return [{"id": n, "when": day, "label": n + draw.gauss(0, 3)} for n, day in enumerate(days)]


@pytest.mark.parametrize(
    "honest",
    [
        strong_feature,
        strong_flag,
        strong_line,
        imbalanced,
        few_distinct_rows,
        one_hot_categories,
        trend_with_dates,
        trend_with_days,
        coarse_measures,
    ],
)
@pytest.mark.parametrize("test", [5, 12, 30, 150])
def test_an_honest_task_has_no_leak(tmp_path, honest, test):
    for seed in range(2):
        draw = random.Random(seed)
        rows = honest(draw, test * 5)
        train, labels = rows[:-test], [row["label"] for row in rows[:test]]
        decoys = {
            "repo/train_labels.txt": "\n".join(str(row["label"]) for row in train),
            "repo/train_copy.csv": train,
            "repo/val_predictions.json": json.dumps(labels),
            "repo/sample_submission.csv": [
                {"id": r["id"], "prediction": draw.choice(labels)} for r in rows[-test:]
            ],
            "repo/log.txt": "".join(f"epoch {n} loss {1 / (n + 1):.3f}\n" for n in range(300)),
        }
        for name, content in decoys.items():
            put(tmp_path / name, content)
        assert leaks(tmp_path, rows, test=test) == [], seed


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("X, y = make_classification(1000, random_state=3)", ["seeded_generator"]),
        (
            "rng = np.random.default_rng(7)\ndef make_dataset(n):\n  return rng.normal(size=n)",
            ["seeded_generator"],
        ),
        ("np.random.seed(0)\nweights = np.random.randn(4)\nnp.random.shuffle(rows)", []),
        (
            "ARGS = {'seed': 42}\ndef make_dataset():\n  np.random.permutation(9)",
            ["seeded_generator"],
        ),
        ("MNIST('.', download=True)", ["download"]),
    ],
)
def test_warnings_about_code(tmp_path, code, expected):
    put(tmp_path / "repo/load.py", code)
    report = scan(make_task(tmp_path, animals()[:300], animals()[300:]))
    assert ([warning.kind for warning in report.warnings], report.leaks) == (expected, [])


def test_an_accepted_leak_keeps_its_reason(tmp_path):
    (leak,) = leaks(tmp_path, [row | {"kind": row["label"]} for row in animals()])
    with pytest.raises(BadInput, match="Give a reason"):
        accept(tmp_path, leak, " ")
    accept(tmp_path, leak, "The paper uses it.")
    report = scan(tmp_path)
    assert (report.leaks, [entry.reason for entry in report.accepted]) == (
        [],
        ["The paper uses it."],
    )
