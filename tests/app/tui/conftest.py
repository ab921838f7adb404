import pytest

from runner.store import Store
from tests.rigs import lab


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("ASSAY_ASCII", "0")


@pytest.fixture
def store(home):
    """A connection apart from the app's, as the scheduler's is."""
    with Store(home) as opened:
        opened.execute("PRAGMA synchronous = OFF")
        yield opened


@pytest.fixture
def full_store(store):
    lab.fill(store)
    return store
