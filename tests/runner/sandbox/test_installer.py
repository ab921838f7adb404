import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.sandbox import installer
from runner.sandbox.buildlog import BuildLog
from runner.sandbox.inside import finish
from tasks.errors import BadInput, InfrastructureError


def test_pips_settings_reach_uv_and_nothing_else_comes_along(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex_url = https://index.test/simple\n[install]\nfind-links =\n /a\n b\n"
    )
    for name in ("PIP_FIND_LINKS", "PIP_INDEX_URL", "UV_FIND_LINKS", "UV_DEFAULT_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("https_proxy", "http://proxy.test")
    monkeypatch.setenv("UV_PUBLISH_TOKEN", "dummy-key")
    monkeypatch.chdir(tmp_path)
    found = installer.variables()
    assert found["UV_DEFAULT_INDEX"] == found["PIP_INDEX_URL"] == "https://index.test/simple"
    assert (found["UV_FIND_LINKS"], found["https_proxy"]) == (
        f"/a,{tmp_path}/b",
        "http://proxy.test",
    )
    assert "dummy-key" not in found.values()


def test_a_wheel_folder_that_holds_the_store_is_not_shown(tmp_path):
    (tmp_path / "wheels").mkdir()
    settings = {"UV_FIND_LINKS": f"{tmp_path},file://{tmp_path}/wheels"}
    assert installer.local_paths(settings, tmp_path / "store") == [tmp_path / "wheels"]


@pytest.mark.parametrize(
    ("line", "owner"),
    [("No solution found", BadInput), ("error sending request for url", InfrastructureError)],
)
def test_a_failure_has_an_owner_and_no_password(line, owner):
    log = BuildLog(print)
    log.feed(f"https://me:secret@index.test\n{line}".encode())
    error = log.failure("It failed", "Mend it.")
    assert (type(error), line in str(error), "secret" in str(error)) == (owner, True, False)


@given(st.lists(st.binary(max_size=20) | st.sampled_from([b"\n", b"x" * 3000, "é".encode()[:1]])))
def test_lines_are_bounded_and_do_not_depend_on_how_output_was_cut(pieces):
    in_pieces, at_once = [], []
    log = BuildLog(in_pieces.append)
    for piece in pieces:
        log.feed(piece)
    BuildLog(at_once.append).feed(b"".join(pieces))
    assert in_pieces == at_once
    assert all(len(line) < 2100 for line in at_once)


def test_a_package_in_two_folders_has_the_pin_of_the_first(tmp_path):
    for name in ("a/Some_Lib-2.0.dist-info", "b/some_lib-1.0.egg-info", "b/six-1.16.0.egg-info"):
        (tmp_path / name).mkdir(parents=True)
    assert finish.pins([tmp_path / "a", tmp_path / "b"]) == ["six==1.16.0", "some-lib==2.0"]
