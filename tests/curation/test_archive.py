import io
import tarfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curation import archive
from curation.register import add_folder
from runner.home import Home
from runner.store import Store, tasks
from tasks.errors import BadInput
from tests.rigs.tiny import write_task


@pytest.fixture
def exported(tmp_path):
    folder = write_task(tmp_path / "tiny", files={"repo/é run.sh": "true"})
    (folder / "repo/é run.sh").chmod(0o755)
    (folder / "repo/link").symlink_to("train.py")
    (folder / "repo/empty").mkdir()
    record = add_folder(Store(), folder)
    archive.export_task(Store(), record, tmp_path / "tiny.tar.gz")
    return record, tmp_path / "tiny.tar.gz"


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Store(Home(tmp_path / "elsewhere"))


def test_a_task_arrives_with_its_hash_and_exports_to_the_same_bytes(exported, elsewhere, tmp_path):
    record, file = exported
    arrived = archive.import_task(elsewhere, file)
    archive.export_task(elsewhere, arrived, tmp_path / "again.tar.gz")
    assert arrived.hash == record.hash
    assert (tmp_path / "again.tar.gz").read_bytes() == file.read_bytes()
    with pytest.raises(BadInput, match="exists"):
        archive.export_task(elsewhere, arrived, file)


def entry(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    for field, value in {"size": len(content), **fields}.items():
        setattr(info, field, value)
    return info, io.BytesIO(content)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (lambda out: [entry("task/../../../escaped")], "outside task/"),
        (lambda out: [entry(f"{out}/escaped")], "outside task/"),
        (
            lambda out: [
                entry("task/a", type=tarfile.SYMTYPE, linkname=out),
                entry("task/a/escaped"),
            ],
            "two entries for one path",
        ),
        (lambda out: [entry("task/a", type=tarfile.LNKTYPE, linkname="card.md")], "is not a file"),
        (lambda out: [entry("task/a", type=tarfile.FIFOTYPE)], "is not a file"),
        (lambda out: [entry("task/task.md", b"Other")], "two entries for one path"),
        (lambda out: [entry("task/more.txt", b"More")], "does not match its hash"),
        (lambda out: [entry("task/" + "a/" * 80)], "levels deep"),
        (lambda out: [entry("task/" + "é" * 200)], "too long"),
        (lambda out: [entry("task/zeros", bytes(2**23))], "unpacks to over"),
        (lambda out: [entry("task/a", pax_headers={"comment": "x" * 2**21})], "damaged"),
    ],
)
def test_a_bad_archive_writes_nothing(exported, elsewhere, tmp_path, monkeypatch, entries, message):
    monkeypatch.setattr(archive, "FREE_ALLOWANCE", 2**22)
    with tarfile.open(exported[1]) as good, tarfile.open(tmp_path / "bad", "w:gz") as bad:
        for member in good:
            bad.addfile(member, good.extractfile(member) if member.isreg() else None)
        for added in entries(str(tmp_path)):
            bad.addfile(*added)
    with pytest.raises(BadInput, match=message):
        archive.import_task(elsewhere, tmp_path / "bad")
    assert tasks.current(elsewhere) == []
    assert not [*tmp_path.rglob("escaped"), *elsewhere.home.path.glob("adding-*")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.integers(0, 10_000), st.binary(max_size=3), st.booleans())
def test_a_damaged_archive_is_refused_or_whole(exported, elsewhere, tmp_path, place, noise, cut):
    record, file = exported
    data = file.read_bytes()
    place %= len(data)
    (tmp_path / "bad").write_bytes(
        data[:place] + noise + (b"" if cut else data[place + len(noise) :])
    )
    try:
        assert archive.import_task(elsewhere, tmp_path / "bad").hash == record.hash
    except BadInput as error:
        assert "Nothing was imported" in str(error)
