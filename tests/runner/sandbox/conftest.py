import os

import pytest

from runner import sandbox as sandboxes
from tests.rigs.sandboxes import Opener, task


@pytest.fixture(scope="package")
def engine():
    from tests.rigs.docker import dockerd

    with dockerd() as started:
        yield started


@pytest.fixture(params=["local", pytest.param("docker", marks=pytest.mark.engines)])
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def lasting_home(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture
def backend(kind, lasting_home, request, monkeypatch):
    if kind == "docker":
        for name, value in request.getfixturevalue("engine").variables.items():
            monkeypatch.setenv(name, value)
    return sandboxes.backend(kind, lasting_home / "environments")


@pytest.fixture
def opener(backend, tmp_path):
    opener = Opener(backend, backend.prepare(task(tmp_path), print), tmp_path)
    yield opener
    opener.close()


@pytest.fixture
def sandbox(opener):
    return opener()


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The only place that packages come from."""
    folder = tmp_path / "wheels"
    folder.mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    return folder
