import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.events import GpuReading
from runner.host import parcels
from runner.host.job import given_gpus, read_keys
from runner.host.wire import LinkLost, Wire
from tasks.errors import InfrastructureError


def sent(payload):
    line = io.BytesIO()
    wire = Wire(io.BytesIO(), line)
    with wire.sending() as stream:
        stream.write(payload)
    wire.send({"after": True})
    return line.getvalue()


@given(st.binary(), st.integers(0, 50))
def test_a_stream_that_is_read_in_part_leaves_the_line_in_step(payload, wanted):
    wire = Wire(io.BytesIO(sent(payload)), io.BytesIO())
    with wire.receiving() as stream:
        assert stream.read(wanted) == payload[:wanted]
    assert wire.receive() == {"after": True}


@given(st.binary(), st.floats(0, 0.999))
def test_a_cut_line_never_looks_like_an_end(payload, share):
    whole = sent(payload)
    wire = Wire(io.BytesIO(whole[: int(share * len(whole))]), io.BytesIO())
    with pytest.raises(LinkLost):
        with wire.receiving() as stream:
            stream.read()
        wire.receive()


def test_a_folder_arrives_with_its_links_and_without_its_labels(tmp_path):
    source = tmp_path / "source"
    (source / "test" / "labels").mkdir(parents=True)
    (source / "test" / "labels" / "labels.csv").write_text("secret")
    (source / "run.sh").write_text("true")
    (source / "run.sh").chmod(0o4755)
    (source / "same").hardlink_to(source / "run.sh")
    (source / "link").symlink_to("/etc/hostname")
    stream = io.BytesIO()
    parcels.pack(stream, source, without=["test/labels"])
    assert b"secret" not in stream.getvalue()
    with parcels.unpacked(io.BytesIO(stream.getvalue()), tmp_path / "there") as arrived:
        assert (arrived / "same").samefile(arrived / "run.sh")
        assert (arrived / "run.sh").stat().st_mode & 0o7777 == 0o755
        assert str((arrived / "link").readlink()) == "/etc/hostname"
    assert list((tmp_path / "there").iterdir()) == []


@pytest.mark.parametrize("name", ["../out", "{tmp}/out", "link/out", "a/../../out"])
def test_nothing_lands_outside(tmp_path, name):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name.format(tmp=tmp_path)))
    stream.seek(0)
    with pytest.raises(InfrastructureError, match="outside"), parcels.unpacked(stream, tmp_path):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_jobs_devices_are_those_that_slurm_names():
    seen = [GpuReading(uuid=f"GPU-{n}", index=n, name="card") for n in range(4)]
    assert given_gpus(2, {"CUDA_VISIBLE_DEVICES": "1,3"}, seen) == ["GPU-1", "GPU-3"]
    assert given_gpus(1, {"CUDA_VISIBLE_DEVICES": "GPU-2"}, seen) == ["GPU-2"]
    with pytest.raises(InfrastructureError, match="shows 0"):
        given_gpus(1, {}, seen)


def test_a_key_file_must_be_private_and_gives_only_model_variables(tmp_path):
    file = tmp_path / "keys"
    file.write_text('# mine\nexport ANTHROPIC_API_KEY="dummy=1"\nOTHER=2\n')
    file.chmod(0o644)
    with pytest.raises(InfrastructureError, match="chmod 600"):
        read_keys(str(file))
    file.chmod(0o600)
    assert read_keys(str(file)) == {"ANTHROPIC_API_KEY": "dummy=1"}
