"""Scanning a large task for leaks and sealing it into the store, against `sha256sum`."""

import json
import os
import shutil
import tempfile

import numpy as np

from tests.benchmarks.measuring import (
    MB,
    Figure,
    NotMeasured,
    assay,
    new_store,
    scratch,
    show_size,
    show_time,
    timed,
    under,
    within,
)
from tests.rigs import tiny
from tests.rigs.tables import animals, as_csv, make_task

WIDTH = 500
PICTURE = 250_000


def write_table(file, size):
    """The task's own columns, so that every row must be compared with the test rows."""
    rows = [row | {"id": f"more{n}"} for n, row in enumerate(animals(20_000, seed=3))]
    header, _, body = as_csv(rows).encode().partition(b"\n")
    with file.open("wb") as table:
        table.write(header + b"\n")
        while table.tell() < size:
            table.write(body)


def write_array(file, size):
    chance, blocks = np.random.default_rng(0), size // (4 * WIDTH * 1000)
    header = {"descr": "<f4", "fortran_order": False, "shape": (blocks * 1000, WIDTH)}
    with file.open("wb") as array:
        np.lib.format.write_array_header_1_0(array, header)
        for _ in range(blocks):
            array.write(chance.random((1000, WIDTH), dtype="f4").tobytes())


def write_pictures(folder, size):
    """Noise behind a JPEG's first bytes. The scan compares pictures, and does not decode them."""
    folder.mkdir()
    for number in range(size // PICTURE):
        (folder / f"{number}.jpg").write_bytes(b"\xff\xd8\xff" + os.urandom(PICTURE - 3))


def measure(quick):
    size = (20 if quick else 5000) * MB
    if shutil.disk_usage(tempfile.gettempdir()).free < 2.2 * size:
        raise NotMeasured(f"it needs {show_size(2.2 * size)} free. Set TMPDIR to a larger disk.")
    with new_store() as store, scratch() as folder:
        rows = animals(6000)
        task = make_task(folder / "task", rows[:4000], rows[4000:])
        (task / "task.toml").write_text(tiny.TOML.format(name="large", published=0.8))
        write_table(task / "data/more.csv", size // 5)
        write_array(task / "data/features.npy", size * 2 // 5)
        write_pictures(task / "data/pictures", size * 2 // 5)
        os.sync()
        hashing = timed("find", task, "-type", "f", "-exec", "sha256sum", "{}", "+")
        scanning = assay(store, "task", "scan", task, "--json")
        sealing = assay(store, "task", "add", task)
        assert json.loads(scanning.output)["files"] > size * 2 // 5 // PICTURE
        together = scanning.seconds + sealing.seconds
        yield within(f"scanning and sealing {show_size(size)}", together, hashing.seconds, 3)
        yield Figure("of that, the scan", show_time(scanning.seconds))
        yield under("peak memory", max(scanning.memory, sealing.memory), 500 * MB, show_size)
