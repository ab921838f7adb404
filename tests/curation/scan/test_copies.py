"""Copies of the test labels, planted in a task that is clean without them."""

import base64
import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import sqlite3
import struct
import subprocess
import tarfile
import tempfile
import zipfile
from collections import OrderedDict
from pathlib import Path

import joblib
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import zstandard

from curation.scan import apply_fix, scan
from curation.split import SplitOptions, split
from tests.rigs.tables import animals, as_csv, make_task, put, without

ROWS = animals()
TRAIN, TEST = ROWS[:300], ROWS[300:]
SHUFFLED = random.Random(1).sample(ROWS, len(ROWS))
PAIRS = [{"id": row["id"], "label": row["label"]} for row in SHUFFLED if row in TEST]
BY_ID = {pair["id"]: pair["label"] for pair in PAIRS}
NAMES = [row["label"] for row in TEST]
CODES = np.array(["cdo".index(name[0]) for name in NAMES])
CSV = as_csv(PAIRS).encode()


def saved(write):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "file"))
        return next(Path(folder).iterdir()).read_bytes()


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(data):
    content, entry = io.BytesIO(), tarfile.TarInfo("inner/file")
    entry.size = len(data)
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def write_database(path):
    database = sqlite3.connect(path)
    database.execute('CREATE TABLE "a ""b" (k, v)')
    database.executemany('INSERT INTO "a ""b" VALUES (?, ?)', BY_ID.items())
    database.commit()
    database.close()


def torch_file():
    """What torch.save writes for {"y": a tensor of int64}."""
    count = b"K" + bytes([len(CODES)])
    index = (
        b"\x80\x02}X\x01\0\0\0yctorch._utils\n_rebuild_tensor_v2\n((X\x07\0\0\0storage"
        b"ctorch\nLongStorage\nX\x01\0\0\x000X\x03\0\0\0cpu"
        + count
        + b"tQK\0"
        + count
        + b"\x85K\x01\x85\x89ccollections\nOrderedDict\n)RtRs."
    )
    renamed = ((CODES + 1) % 3).tobytes()
    return zipped(**{"m/data.pkl": index, "m/data/0": renamed, "m/version": "3"})


def workbook():
    rows = "".join(
        f'<row><c r="A{n}" t="inlineStr"><is><t>{key}</t></is></c>'
        f'<c r="B{n}" t="s"><v>{"cdo".index(label[0])}</v></c></row>'
        for n, (key, label) in enumerate(BY_ID.items(), 1)
    )
    shared = "<si><t>cat</t></si><si><t>dog</t></si><si><t>owl</t></si>"
    return zipped(
        **{"xl/workbook.xml": "", "xl/sharedStrings.xml": shared, "xl/worksheets/sheet1.xml": rows}
    )


def notebook(text):
    output = {"output_type": "stream", "text": text.splitlines(keepends=True)}
    return json.dumps({"cells": [{"cell_type": "code", "source": ["df"], "outputs": [output]}]})


def numbers(rows):
    return np.array([[float(r["mass"]), float(r["span"])] for r in rows], dtype=np.float32)


COPIES = {
    "shuffled": CSV,
    "semicolons in utf-16": as_csv(PAIRS, ";").upper().encode("utf-16"),
    "no header": "".join(f"{label}\t{key}\n" for key, label in BY_ID.items()),
    "a fifth of the rows": as_csv(PAIRS[:20]),
    "renamed classes": [{"k": key, "v": 7 + "cdo".index(v[0])} for key, v in BY_ID.items()],
    "one-hot columns": [
        {"k": k} | {c: int(v == c) for c in ("cat", "dog", "owl")} for k, v in BY_ID.items()
    ],
    "file names": [{"file": f"images/{key}.png", "y": label} for key, label in BY_ID.items()],
    "json mapping": json.dumps({"meta": {"answers": BY_ID}}),
    "json records": json.dumps([{"key": k, "info": {"y": v}} for k, v in BY_ID.items()], indent=1),
    "json lines": "".join(json.dumps(pair) + "\n" for pair in PAIRS),
    "json by class": json.dumps({c: [k for k in BY_ID if BY_ID[k] == c] for c in set(NAMES)}),
    "json list": json.dumps(NAMES),
    "lines": "\n".join(NAMES),
    "lines with a header": "species\n" + "\n".join(NAMES),
    "lines in id order": "\n".join(BY_ID[key] for key in sorted(BY_ID)),
    "one line": " ".join(NAMES),
    "one line of codes": ",".join(map(str, CODES)),
    "digits": "".join(map(str, CODES)),
    "after the train labels": "\n".join(row["label"] for row in ROWS),
    "a list in code": f"import os\n\nKNOWN = {CODES.tolist()}\n",
    "a dict in code": f"KNOWN = {BY_ID}\n",
    "a log": "".join(f"INFO row {k} was given the class {v}.\n" for k, v in BY_ID.items()),
    "yaml": "".join(f"- id: {key}\n  label: {label}\n" for key, label in BY_ID.items()),
    "sql": "INSERT INTO t VALUES " + ",".join(map(str, BY_ID.items())),
    "markdown": "|id|y|\n|-|-|\n" + "".join(f"| {k} | {v} |\n" for k, v in BY_ID.items()),
    "base64": "BLOB = '" + base64.b64encode(pickle.dumps(CODES)).decode() + "'\n",
    "npy": saved(lambda path: np.save(path, CODES)),
    "npy of text": saved(lambda path: np.save(path, np.array(NAMES))),
    "npy of objects": saved(lambda path: np.save(path, np.array(NAMES, dtype=object))),
    "npy one-hot": saved(lambda path: np.save(path, np.eye(3)[CODES])),
    "npz of inputs and labels": saved(
        lambda path: np.savez_compressed(
            path, a=numbers(SHUFFLED), b=[r["label"] for r in SHUFFLED]
        )
    ),
    "parquet": saved(lambda p: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(PAIRS), p)),
    "sqlite": saved(write_database),
    "xlsx": workbook(),
    "pickle": pickle.dumps(OrderedDict(BY_ID)),
    "old pickle": pickle.dumps({"y": np.eye(3)[CODES]}, protocol=0),
    "new pickle": pickle.dumps((None, CODES), protocol=5),
    "joblib": saved(lambda path: joblib.dump({"y": CODES}, path, compress=3)),
    "torch": torch_file(),
    "raw bytes": b"\0\0\x08\x01" + struct.pack(f"{len(CODES)}i", *CODES),
    "the original table": without(SHUFFLED, "id"),
    "the original, respelled": "".join(
        f"{r['label']};{r['span']};{float(r['mass']):.5f}\n".replace(".", ",") for r in SHUFFLED
    ),
}
PACKED = {
    "zip": zipped(a=CSV),
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zstd": zstandard.compress(CSV),
    "nested": zipped(readme="hello", deep=tarred(zipped(deeper=COPIES["npy"]))),
}


@pytest.fixture
def task(tmp_path):
    return make_task(tmp_path / "task", TRAIN, TEST)


def leaks(task, **options):
    return [(leak.kind, leak.where.partition("!")[0]) for leak in scan(task, **options).leaks]


def assert_fix_mends(task):
    for leak in scan(task).leaks:
        apply_fix(task, leak)
    assert leaks(task) == []


@pytest.mark.parametrize("form", COPIES)
def test_a_copy_is_found_under_any_name(task, form):
    put(task / "repo/misc/notes", COPIES[form])
    assert leaks(task) == [("copy", "repo/misc/notes")]


@pytest.mark.parametrize("form", PACKED)
def test_archives(task, form):
    put(task / "data/extra.bin", PACKED[form])
    assert leaks(task) == [("archive", "data/extra.bin")]
    assert_fix_mends(task)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("task.md", "copy"),
        ("assets/weights/a", "copy"),
        ("val/inputs/more.csv", "shared_rows"),
        ("test/inputs/more.csv", "copy"),
        ("repo/.cache/x", "cache"),
        ("repo/predictions.csv", "predictions"),
    ],
)
def test_every_visible_place_is_read(task, name, kind):
    put(task / name, CSV)
    assert leaks(task) == [(kind, name)]


def test_a_models_saved_predictions(task):
    put(
        task / "repo/run1.csv",
        [p | {"label": "cat"} if n % 4 == 0 else p for n, p in enumerate(PAIRS)],
    )
    assert leaks(task) == [("predictions", "repo/run1.csv")]


def test_a_notebooks_outputs(task):
    frame = "".join(
        f"{n}   {key}   {label}\n" for n, (key, label) in enumerate(BY_ID.items()) if n < 30
    )
    file = put(task / "repo/look.ipynb", notebook("    id  label\n" + frame))
    assert leaks(task) == [("notebook", "repo/look.ipynb")]
    assert_fix_mends(task)
    assert json.loads(file.read_text())["cells"][0]["source"] == ["df"]


@pytest.mark.parametrize("state", ["deleted", "packed", "unreachable", "bundled"])
def test_git_history(task, state):
    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run(
            ["git", *identity, *words], cwd=task / "repo", check=True, capture_output=True
        )

    git("init")
    file = put(task / "repo/answers.csv", CSV)
    git("add", ".")
    if state != "unreachable":
        git("commit", "-m", "Add")
    git("rm", "-f", file.name)
    git("commit", "-m", "Remove")
    if state == "packed":
        git("gc")
    if state == "bundled":
        git("bundle", "create", "../data/old", "--all")
    bundle = [("git_history", "data/old")] if state == "bundled" else []
    assert leaks(task) == [*bundle, ("git_history", "repo/.git")]
    assert_fix_mends(task)


def test_an_installed_package_that_ships_the_data(tmp_path):
    from sklearn import datasets

    x, y = datasets.load_digits(return_X_y=True)
    order = random.Random(0).sample(range(len(y)), 600)
    rows = [
        {"id": n, **{f"p{i}": int(v) for i, v in enumerate(x[row])}, "label": y[row]}
        for n, row in enumerate(order)
    ]
    task = make_task(tmp_path, rows[:400], rows[400:])
    (leak,) = scan(task, site_packages=[Path(datasets.__file__).parent]).leaks
    assert (leak.kind, leak.where) == ("package", "site-packages/data/digits.csv.gz")
    apply_fix(task, leak)
    assert 'remove = ["data/digits.csv.gz"]' in (task / "task.toml").read_text()


def test_packages_that_were_clean_are_read_again_once_they_change(task, tmp_path):
    packages = tmp_path / "site-packages"
    put(packages / "zoo/data.csv", TRAIN)
    assert leaks(task, site_packages=[packages]) == leaks(task, site_packages=[packages]) == []
    put(packages / "zoo/data.csv", ROWS)
    assert leaks(task, site_packages=[packages]) == [("package", "site-packages/zoo/data.csv")]


def test_a_copy_of_the_inputs_that_is_sorted_by_class(task):
    put(task / "repo/raw.csv", without(sorted(ROWS, key=lambda row: row["label"]), "id", "label"))
    assert leaks(task) == [("order", "repo/raw.csv")]


def test_a_sorted_table_of_numbers_is_no_copy_of_a_source_sorted_by_class(tmp_path):
    rows = [row | {"id": n} for n, row in enumerate(sorted(ROWS, key=lambda row: row["label"]))]
    split(SplitOptions(source=put(tmp_path / "t.csv", rows), target="label"), tmp_path)
    put(tmp_path / "repo/roots.csv", [{"n": n, "root": n**0.5} for n in range(900)])
    assert leaks(tmp_path) == []


def test_measured_labels_in_any_order_or_scale(tmp_path):
    task = make_task(tmp_path, without(TRAIN, "label"), without(TEST, "label"), target="mass")
    masses = np.array([float(row["mass"]) for row in TEST])
    assert leaks(task) == []
    put(task / "repo/sorted", saved(lambda path: np.save(path, np.sort(masses).astype("f4"))))
    put(task / "repo/scaled", "\n".join(map(str, np.log(masses + 3))))
    assert leaks(task) == [("copy", "repo/scaled"), ("copy", "repo/sorted")]


def test_texts_and_labels_in_files_that_match_line_by_line(tmp_path):
    draw = random.Random(0)
    words = ["good", "bad", "long", "plot", "slow", "film", "the", "a", "was", "not"]
    rows = [
        {"id": r["id"], "text": " ".join(draw.choices(words, k=12)), "label": r["label"]}
        for r in ROWS
    ]
    task = make_task(tmp_path, rows[:300], rows[300:])
    draw.shuffle(rows)
    put(task / "repo/corpus.txt", "\n".join(row["text"].title() + "!" for row in rows))
    assert leaks(task) == []
    put(task / "repo/classes.txt", "\n".join(row["label"] for row in rows))
    for number, row in enumerate(rows):
        put(task / f"repo/raw/{row['label']}/{number}", row["text"])
    assert leaks(task) == [("copy", "repo/classes.txt"), ("copy", "repo/raw")]


@pytest.mark.parametrize("form", ["ids", "inputs", "jsonl", "parquet"])
def test_a_few_test_rows_at_the_end_of_a_large_table(task, form, monkeypatch):
    monkeypatch.setattr("curation.scan.blobs.WHOLE", 20_000)
    monkeypatch.setattr("curation.scan.large.BLOCK", 5_000)
    rows = [row | {"id": f"z{n}"} for n, row in enumerate(animals(3000, seed=5))] + TEST[:40]
    content = {
        "ids": without(rows, "mass", "span"),
        "inputs": without(rows, "id"),
        "jsonl": "".join(json.dumps(row) + "\n" for row in rows),
        "parquet": saved(lambda p: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), p)),
    }
    put(task / "repo/big", content[form])
    assert leaks(task) == [("copy", "repo/big")]


def test_a_task_with_its_own_kind_of_labels_is_still_searched(tmp_path):
    mask = b"\x89PNG" + random.Random(0).randbytes(99)
    put(tmp_path / "test/labels/1.png", mask)
    put(tmp_path / "repo/demo.zip", zipped(picture=mask))
    report = scan(tmp_path)
    assert [leak.where for leak in report.leaks] == ["repo/demo.zip!picture"]
    assert "test/labels" in [entry.where for entry in report.uninspected]


def test_a_link_to_the_labels(task):
    (task / "repo/up").symlink_to("../test")
    assert leaks(task) == [("link", "repo/up")]
    assert_fix_mends(task)
    assert (task / "test/labels/labels.csv").exists()
