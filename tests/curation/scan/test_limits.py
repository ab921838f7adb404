"""Damaged and hostile files are listed as not inspected, and never stop the scan."""

import gzip
import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.scan import scan
from curation.scan.hidden import load_hidden
from curation.scan.reading import read_file
from curation.scan.search import Search
from curation.scan.sheets import Place
from curation.scan.unpickle import Rebuilder
from tests.rigs.tables import animals, make_task, put

ROWS = animals(100)


def zipped(data):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in data:
            archive.writestr(name, data[name])
    return content.getvalue()


def nested(depth):
    return zipped({"a": nested(depth - 1)}) if depth else b"core"


def doubling(depth):
    return [half := doubling(depth - 1), half] if depth else 0


def locked():
    content = bytearray(zipped({"labels.csv": "id,label"}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (gzip.compress(gzip.compress(bytes(9_000_000))), "unpacks to over"),
        (
            zipped({str(n): zipped({str(m): "" for m in range(40)}) for n in range(40)}),
            "holds over",
        ),
        (nested(12), "inside over 8 archives"),
        (pickle.dumps(doubling(40)), "too many objects"),
        (locked(), "password"),
        (gzip.compress(bytes(range(256)) * 9)[:-20], "could not be read to its end"),
        (b"\0\1\2" * 50, "format is unknown"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_was_not_inspected_is_listed(tmp_path, monkeypatch, content, words):
    monkeypatch.setattr("curation.scan.blobs._UNPACKED_ALWAYS", 1_000_000)
    monkeypatch.setattr("curation.scan.blobs.MAX_MEMBERS", 1000)
    monkeypatch.setattr("curation.scan.reading.MAX_OBJECTS", 10_000)
    put(tmp_path / "repo/odd", content)
    put(tmp_path / "repo/zz.csv", ROWS)
    report = scan(make_task(tmp_path, ROWS[:60], ROWS[60:]))
    assert any(e.where.startswith("repo/odd") and words in e.why for e in report.uninspected)
    assert [leak.where for leak in report.leaks] == ["repo/zz.csv"]


def test_a_docker_environment_is_listed_as_not_inspected(tmp_path):
    put(tmp_path / "task.toml", '[environment]\nimage = "python"\n')
    (entry,) = scan(make_task(tmp_path, ROWS[:60], ROWS[60:])).uninspected
    assert "--site-packages" in entry.why


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return make_task(tmp_path_factory.mktemp("task"), ROWS[:60], ROWS[60:])


MAGIC = [
    b"",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
    b"\x93NUMPY\1\0",
    b"\x80\x04",
    b"PAR1",
    b"x\x9c",
    b"[{",
]


@given(st.sampled_from(MAGIC), st.binary(max_size=200))
def test_random_bytes_hold_no_labels(task, magic, rest):
    search = Search(task, load_hidden(task, None, "rows"), "rows")
    read_file(put(task / "repo/any", magic + rest), Place("repo/any"), search)
    assert search.matchers[0].hits == []


DATA = st.recursive(
    st.one_of(st.none(), st.integers(), st.text(max_size=5)),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4)
    ),
    max_leaves=12,
)


@given(DATA, st.sampled_from(["<i2", ">f8", "?", "U3"]), st.integers(0, 5), st.booleans())
def test_a_pickle_reads_as_it_would_load(data, kind, protocol, by_column):
    array = np.arange(6).reshape(2, 3).astype(kind, order="F" if by_column else "C")
    read = Rebuilder(10**6, 10**5).read(io.BytesIO(pickle.dumps([data, array], protocol)))
    assert read[0] == data
    assert np.array_equal(read[1], array)
