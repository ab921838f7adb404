import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curation.catalog import dump, index
from tasks.errors import BadInput
from tests.rigs.shared import SHARED, needs_shared

ROW = {
    "model_name": "Leafy",
    "metrics": {"Accuracy": "85.3 ± 0.2", "Params": 12, "Note": "Please tell us"},
    "paper_url": "https://arxiv.org/abs/1902.07153v3",
}
TABLE = {"dataset": "Cora", "subdatasets": [{"sota": {"rows": [ROW]}, "subdataset": "public"}]}
TASKS = [{"subtasks": [{"datasets": [TABLE], "task": "Node Classification"}], "task": "Graphs"}]
LINKS = [
    {"paper_title": "On Leaves", "paper_arxiv_id": "1902.07153", "repo_url": f"https://x.test/{r}"}
    | {"is_official": r == "official"}
    for r in ("fork", "official")
]
shares_home = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def load(home, tmp_path):
    def load(content):
        file = tmp_path / "dump"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return index.load(home, file)

    return load


def test_a_result_gets_its_title_and_official_code_from_the_links(home, load):
    load(gzip.compress(json.dumps(TASKS).encode()))
    load(b"\xef\xbb\xbf" + json.dumps(LINKS).encode())
    accuracy, params, note = index.search(home, "cor leafy")
    assert (accuracy.paper, accuracy.repo) == ("On Leaves", "https://x.test/official")
    assert (accuracy.dataset, accuracy.task) == ("Cora / public", "Node Classification")
    assert (accuracy.value, accuracy.spread, accuracy.direction) == (85.3, 0.2, "max")
    assert (params.value, note.value, note.printed) == (12, None, "Please tell us")
    assert index.get(home, params.row) == params
    assert accuracy in index.search(home, "arXiv:1902.07153v1")
    assert accuracy in index.about(home, repo="https://x.test/Official.git")


def test_loading_twice_adds_nothing(home, load):
    assert (load(TASKS).added, load(TASKS).added) == (1, 0)
    assert len(index.search(home, "cora")) == 3


def test_a_table_under_two_tasks_shows_once(home, load):
    load([*TASKS, {"task": "Citations", "datasets": [TABLE]}])
    assert len(index.search(home, "cora")) == len(index.search(home, "citations")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(TASKS * 2).encode()[:-30], "cut short"),
        (gzip.compress(json.dumps(TASKS).encode())[:-12], "cut short"),
        (b"", "cut short"),
        (b"<html>", "not JSON"),
        (b"{}", "not a JSON list"),
        (b'[{"a": 1}]', "holds no evaluation tables"),
        (b"[" * 5000, "nests deeper"),
        (gzip.compress(b'["' + b"a" * (dump.MAX_BETWEEN_ROWS + 1)), "has a record of over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_loads_nothing(home, load, content, message):
    with pytest.raises(BadInput, match=message):
        load(content)
    with pytest.raises(BadInput, match="catalog is empty"):
        index.search(home, "cora")


@shares_home
@given(st.text() | st.sampled_from(['"', "cora AND", "NEAR(", "a:b", "*", "'; DROP --", "\ud800"]))
def test_any_search_text_is_safe(home, load, text):
    load(TASKS)
    assert len(index.search(home, f"{text} cora")) in (0, 3)


KEYS = st.sampled_from(["task", "datasets", "sota", "rows", "metrics", "code_links", "repo_url"])
VALUES = st.recursive(
    st.none() | st.text(max_size=3) | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@shares_home
@given(VALUES)
def test_any_key_may_be_absent_or_odd(load, value):
    odd = {"task": value, "datasets": [value, {"sota": {"rows": [value, {"metrics": value}]}}]}
    assert load([odd, value]).rows >= 1


@needs_shared
def test_the_real_samples(home):
    for name, counts in json.loads((SHARED / "data/pwc/expected.json").read_text()).items():
        if "cells" in counts:
            loaded = index.load(home, SHARED / "data/pwc" / name)
            assert (loaded.rows, loaded.cells) == (counts["rows"], counts["cells"])
    assert (
        index.load(home, SHARED / "data/pwc/links-between-papers-and-code.sample.json").links == 401
    )
    assert index.load(home, SHARED / "data/pwc/papers.sample.json").papers == 60
    assert index.search(home, "SAGN+SLE ogbn-products test accuracy")[0].value == 0.8428
