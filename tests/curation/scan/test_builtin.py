import pytest

from curation.scan import scan
from tasks import builtin


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.engines
@pytest.mark.parametrize("name", builtin.NAMES)
def test_a_built_in_task_and_its_environment_have_no_leak(name, tmp_path, cache, monkeypatch):
    monkeypatch.setenv("ASSAY_HOME", str(cache / "home"))
    builtin.build(name, tmp_path, cache)
    report = scan(tmp_path)
    assert report.leaks == []
    assert "the environment" not in [entry.where for entry in report.uninspected]
