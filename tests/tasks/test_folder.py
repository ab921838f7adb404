import hashlib
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.errors import BadInput
from tasks.folder import check_task, content_hash
from tasks.windows import window_ids


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def edit(folder, old, new):
    file = folder / "task.toml"
    file.write_text(file.read_text().replace(old, new))


def refusal(folder):
    with pytest.raises(BadInput) as caught:
        check_task(folder)
    return str(caught.value)


def test_validation_and_data_are_optional(line):
    assert check_task(line).has_validation
    remove(line / "val")
    remove(line / "data")
    assert not check_task(line).has_validation


@pytest.mark.parametrize(
    "name",
    ["task.toml", "task.md", "repo", "test/inputs", "test/labels/labels.csv", "val/labels"],
)
def test_a_missing_part_is_named(line, name):
    remove(line / name)
    assert f"{line / name} is missing" in refusal(line)


@pytest.mark.parametrize("name", ["task.toml", "repo/pipe", "test/labels/labels.csv"])
def test_a_pipe_is_refused_without_waiting(line, name):
    (line / name).unlink(missing_ok=True)
    os.mkfifo(line / name)
    assert str(line / name) in refusal(line)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("repo/answers", "../test/labels"),
        ("repo/answers", "../test/labels/not-yet.csv"),
        ("repo/answers", "../../line/repo/train.py"),
        ("repo/answers", "here/../test/labels"),
        ("repo/answers", "{line}/repo/train.py"),
        ("data/answers.csv", "../test/labels/labels.csv"),
        ("test/inputs/answers", "../labels"),
        ("val/labels", "../test/labels"),
        ("paper.pdf", "test/labels/labels.csv"),
        ("data", "test"),
    ],
)
def test_a_link_out_of_its_part_is_refused(line, name, target):
    (line / "repo/here").symlink_to(".")
    if (line / name).exists():
        remove(line / name)
    (line / name).symlink_to(target.format(line=line))
    assert str(line / name) in refusal(line)


def test_links_inside_a_part_and_to_the_folder_itself_are_fine(line, tmp_path):
    (line / "repo/bin").mkdir()
    (line / "repo/bin/train").symlink_to("../train.py")
    (line / "repo/loop").symlink_to("loop")
    (tmp_path / "shortcut").symlink_to(line)
    assert check_task(tmp_path / "shortcut").config.name == "line"


@pytest.mark.parametrize("split", ["test", "val"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,target\ng,1\n", "header must be id,label"),
        ("id,label\n", "no rows"),
        ("id,label\ng,1\ng,2\n", "1 repeated id ('g')"),
        ("id,label\ng,cat\n", "'cat' for id 'g', which is not a finite number"),
        ("id,label\n,1\n", "no id on line 2"),
    ],
)
def test_labels_that_cannot_be_scored_are_refused(line, split, text, message):
    (line / split / "labels/labels.csv").write_text(text)
    assert message in refusal(line)


def test_a_scorer_must_exist_out_of_the_agents_reach_and_frees_the_labels_format(line):
    remove(line / "test/labels/labels.csv")
    edit(line, "[metric]", '[metric]\nscorer = "./repo/score.py"')
    assert "correct metric.scorer" in refusal(line)
    (line / "repo/score.py").touch()
    assert "Move it beside task.toml" in refusal(line)
    edit(line, "./repo/score.py", "score.py")
    (line / "score.py").touch()
    assert check_task(line).config.metric.scorer == "score.py"


def test_an_asset_must_match_its_pin(line):
    pin = hashlib.sha256(b"weights").hexdigest()
    edit(line, "[metric]", f'[assets.net]\nurl = "somewhere"\nsha256 = "{pin}"\n[metric]')
    assert "Fetch it from somewhere" in refusal(line)
    (line / "assets").mkdir()
    (line / "assets/net").write_text("other weights")
    assert hashlib.sha256(b"other weights").hexdigest() in refusal(line)
    (line / "assets/net").write_text("weights")
    assert "net" in check_task(line).config.assets


@pytest.mark.parametrize(
    ("windows", "message"),
    [
        ('{"id": "h"}\n{"id": "g"}\n', "same ids, in time order"),
        ('{"id": "g"}\n{"id": "g"}\n', "repeats an id"),
        ('{"id": "g"}\n{"x": 1}\n', "windows.jsonl:2 is not a window"),
        ("[" * 100_000, "windows.jsonl:1 is not a window"),
        (" " * (16 * 2**20 + 1), "over 16 MB"),
    ],
    ids=range(5),
)
def test_a_stream_needs_a_window_for_each_label(line, windows, message):
    remove(line / "val")
    edit(line, "[metric]", '[data]\nshape = "stream"\n[metric]')
    assert "windows.jsonl is missing" in refusal(line)
    (line / "test/inputs/windows.jsonl").write_text(windows)
    assert message in refusal(line)
    (line / "test/inputs/windows.jsonl").write_text('{"id": "g"}\r\n\n{"id": "h", "x": [1]}')
    assert check_task(line).config.data.shape == "stream"


@given(st.binary(max_size=20))
def test_any_bytes_in_the_windows_are_read_or_explained(tmp_path_factory, junk):
    file = tmp_path_factory.getbasetemp() / "windows.jsonl"
    file.write_bytes(b'{"id": 1}\n' + junk)
    try:
        assert window_ids(file)[0] == "1"
    except BadInput as error:
        assert "windows.jsonl" in str(error)


def test_the_hash_ignores_place_times_and_write_permission(line, tmp_path):
    copy = shutil.copytree(line, tmp_path / "elsewhere")
    os.utime(copy / "task.md", (0, 0))
    (copy / "task.md").chmod(0o400)
    assert content_hash(copy) == content_hash(line)


def test_each_kind_of_change_gives_a_new_hash(line):
    file, link = line / "repo/train.py", line / "repo/link"
    changes = [
        lambda: None,
        lambda: file.write_text("predict.py"),
        lambda: file.chmod(0o755),
        lambda: file.rename(line / "data/train.py"),
        lambda: link.symlink_to("predict.py"),
        lambda: (link.unlink(), link.symlink_to("nowhere")),
        lambda: (link.unlink(), link.write_text("nowhere")),
        lambda: (line / "empty").mkdir(),
        lambda: os.mkfifo(line / "pipe"),
        lambda: (line / os.fsdecode(b"\xff")).touch(),
    ]
    hashes = set()
    for change in changes:
        change()
        hashes.add(content_hash(line))
    assert len(hashes) == len(changes)


def test_hashing_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(BadInput, match="nowhere cannot be read"):
        content_hash(tmp_path / "nowhere")
