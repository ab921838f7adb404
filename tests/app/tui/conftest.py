import pytest

from tests.rigs import lab


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("ASSAY_ASCII", "0")


@pytest.fixture
def store(store):
    """A connection apart from the app's, as the scheduler's is."""
    store.execute("PRAGMA synchronous = OFF")
    return store


@pytest.fixture
def full_store(store):
    lab.fill(store)
    return store
