import os

import pytest
from hypothesis import settings

from runner.home import Home
from runner.store import Store
from tests.rigs.tiny import sealed_task

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# At import, so that fixtures of every scope are free of the machine's models too.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE", "CODEX_", "ASSAY_")):
        del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has an empty ASSAY_HOME of its own."""
    monkeypatch.setenv("ASSAY_HOME", str(tmp_path_factory.mktemp("home")))
    found = Home.find()
    yield found
    # A test that failed may have left a worker at work.
    for folder in found.path.glob("runs/*/"):
        (folder / "stop").touch()


@pytest.fixture
def store(home):
    with Store(home) as opened:
        yield opened


@pytest.fixture
def tiny(store, tmp_path):
    """The sealed task `tiny`, whose folder is `tmp_path / "tiny"`."""
    return sealed_task(store, tmp_path / "tiny")
