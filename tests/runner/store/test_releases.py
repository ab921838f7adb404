"""What a release stored opens whole, and gives the answers that it gave then."""

import json
import subprocess

import pytest

from runner.store.schema import FORMAT
from tests.rigs.release_store import RELEASES
from tests.rigs.tiny import BETTER, assay


def still_holds(old, new):
    """A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and still_holds(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(still_holds, old, new))
    return old == (pytest.approx(new) if isinstance(new, float) else new)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_released_store_opens_whole(home, number):
    subprocess.run(["tar", "-xof", RELEASES / f"format-{number}.tar.xz"], cwd=home.path, check=True)
    for question, answer in json.loads((home.path / "answers.json").read_text()).items():
        assert answer and still_holds(answer, assay(*question.split(), "--json")), question
    assert assay("runs", "show", "r4", "--json")["journal_fault"] is None
    assert assay("audit", "r4", "--json")["verdict"] == "clean"
    assert "sweep" in assay("results", "--frozen", "first").stdout
    assert assay("run", "tiny", "--command", BETTER, "--json")[0]["score"] == 0.95
