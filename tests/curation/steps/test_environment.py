import hashlib
import zipfile

import pytest

from curation.environment.assets import add_asset
from curation.split import SplitOptions
from curation.steps import data, environment, source
from tasks.errors import BadInput, CheckFailed
from tests.rigs.repos import quiet, write_files
from tests.rigs.web import Site


@pytest.fixture
def draft(home, tmp_path, monkeypatch):
    """Its pin is dead: the only index has tqdm 9.0, an empty module."""
    with zipfile.ZipFile(tmp_path / "tqdm-9.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tqdm.py", "")
        wheel.writestr(
            "tqdm-9.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tqdm\nVersion: 9.0"
        )
        wheel.writestr("tqdm-9.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tqdm-9.0.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    files = {"requirements.txt": "tqdm==1.0", "run.py": "import tqdm\nfrom tqdm import gone"}
    return source.start(home, str(write_files(tmp_path / "leaves", files)), quiet)


def test_a_dead_pin_is_named_and_the_other_route_is_pinned_and_tried(draft):
    with pytest.raises(BadInput, match="pinned version cannot be installed"):
        environment.build(draft, environment.plan(draft, "today", add=["tqdm==1.0"]), quiet)
    assert draft.step("environment").status == "failed"
    lines = []
    environment.build(draft, environment.plan(draft, "today"), lines.append)
    assert draft.config()["environment"]["pip"] == ["tqdm==9.0"]
    assert any("Installing tqdm==9.0" in line for line in lines)
    (problem,) = draft.step("environment").details["problems"]
    assert problem.startswith("run.py:2: ImportError: cannot import name 'gone'")
    assert environment.plan(draft).pip == ["tqdm"]


def test_a_bad_version_of_python_changes_nothing(draft):
    with pytest.raises(BadInput, match="Give a version"):
        environment.build(draft, environment.plan(draft, python="new"), quiet)
    assert not draft.config()["environment"]


def test_a_tried_command_sees_no_key_and_what_it_makes_can_be_split(draft, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    make = 'test -z "$ANTHROPIC_API_KEY" && (echo x,y; seq 50 | sed "s/.*/&,&.5/") > rows.csv'
    environment.try_command(draft, make, quiet)
    assert not (draft.repo / "rows.csv").exists()
    assert data.cut(draft, SplitOptions(source="rows.csv", target="y")).test == 10
    with pytest.raises(CheckFailed, match="A package is missing"):
        environment.try_command(draft, "python -c 'import leafnet'", quiet)


def test_an_asset_is_pinned_and_mounted(home, draft):
    with Site(home) as site:
        site.routes["/w.pt"] = [b"weights"]
        add_asset(draft, "w.pt", f"{site.url}/w.pt")
        with pytest.raises(BadInput, match="answered 404"):
            add_asset(draft, "w.pt", f"{site.url}/other.pt")
    assert draft.config()["assets"]["w.pt"]["sha256"] == hashlib.sha256(b"weights").hexdigest()
    environment.try_command(draft, "grep weights /workspace/assets/w.pt", quiet)
