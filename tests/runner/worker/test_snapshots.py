import os
import time

import pytest

from runner.worker.copying import TooLarge
from runner.worker.snapshots import SMALL_FILE, Snapshots


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "work" / "repo"
    (folder / "src").mkdir(parents=True)
    (folder / "src" / "model.py").write_text("one")
    (folder / "weights").write_bytes(b"w" * (SMALL_FILE + 1))
    time.sleep(0.05)
    return folder


@pytest.fixture
def snapshots(tmp_path, workspace):
    return Snapshots(tmp_path / "snapshots", workspace, 10 * SMALL_FILE)


def test_unchanged_data_is_shared_and_a_disguised_change_is_not_missed(snapshots, workspace):
    first = snapshots.path(snapshots.take())
    code = workspace / "src" / "model.py"
    before = code.stat()
    code.write_text("two")
    os.utime(code, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = snapshots.path(snapshots.take())
    assert (first / "weights").samefile(second / "weights")
    assert not (first / "weights").samefile(workspace / "weights")
    assert [(s / "src" / "model.py").read_text() for s in (first, second)] == ["one", "two"]


def test_links_are_not_followed_and_pipes_are_left_out(snapshots, workspace, tmp_path):
    (tmp_path / "secret").write_text("labels")
    (workspace / "link").symlink_to(tmp_path / "secret")
    os.mkfifo(workspace / "pipe")
    taken = snapshots.path(snapshots.take())
    assert (taken / "link").is_symlink()
    assert sorted(path.name for path in taken.iterdir()) == ["link", "src", "weights"]


def test_restoring_never_writes_through_a_link(snapshots, workspace, tmp_path):
    name = snapshots.take()
    (tmp_path / "outside").mkdir()
    (workspace / "src").rename(workspace / "moved")
    (workspace / "src").symlink_to(tmp_path / "outside")
    snapshots.restore(name)
    assert list((tmp_path / "outside").iterdir()) == []
    assert sorted(path.name for path in workspace.iterdir()) == ["src", "weights"]
    assert (workspace / "src" / "model.py").read_text() == "one"


def test_a_released_snapshot_keeps_only_its_small_files(snapshots):
    first, second = snapshots.take(), snapshots.take()
    snapshots.release(first)
    assert [path.name for path in snapshots.path(first).iterdir()] == ["src"]
    assert (snapshots.path(second) / "weights").exists()
    with pytest.raises(ValueError, match="no longer whole"):
        snapshots.restore(first)


def test_a_workspace_over_the_limit_leaves_no_snapshot(snapshots, workspace):
    os.truncate(workspace / "weights", 2**40)
    with pytest.raises(TooLarge):
        snapshots.take()
    assert not snapshots.path("s1").exists()
