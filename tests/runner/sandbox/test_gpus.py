"""GPUs, against a stand-in for the driver's library and placeholder device files."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import pytest

from runner import gpus
from runner.sandbox import nvidia
from tasks.errors import InfrastructureError
from tests.rigs.sandboxes import run

pytestmark = pytest.mark.skipif(
    not shutil.which("gcc") or Path("/dev/nvidiactl").exists(),
    reason="the stand-in needs gcc, and a machine with no real driver",
)


@pytest.fixture
def kind():
    return "local"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    file = tmp_path_factory.mktemp("driver") / "libnvidia-ml.so.1"
    source = Path(__file__).parents[2] / "rigs/nvml.c"
    build = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{file.name}", source, "-o", file]
    subprocess.run(build, check=True)
    return ctypes.CDLL(str(file))


@pytest.fixture
def driver(library, tmp_path, monkeypatch):
    dev, capabilities = tmp_path / "dev", tmp_path / "capabilities"
    (dev / "nvidia-caps").mkdir(parents=True)
    for name in ("nvidiactl", "nvidia-uvm", "nvidia5", "nvidia6", "nvidia7"):
        (dev / name).touch()
    for folder, minor in {"gi4": 40, "gi4/ci0": 41, "gi5": 50, "gi5/ci0": 51}.items():
        (capabilities / "gpu5/mig" / folder).mkdir(parents=True)
        access = f"DeviceFileMinor: {minor}\nDeviceFileMode: 292\nDeviceFileModify: 1\n"
        (capabilities / "gpu5/mig" / folder / "access").write_text(access)
        (dev / f"nvidia-caps/nvidia-cap{minor}").touch()
    monkeypatch.setenv("FAKE_NVML", "1")
    monkeypatch.setattr(nvidia, "DEV", dev)
    monkeypatch.setattr(nvidia, "CAPABILITIES", capabilities)
    return dev


def test_no_driver_means_no_gpus():
    assert (gpus.read_gpus(), gpus.busy_gpus()) == ([], set())


def test_readings(driver):
    found = [
        (r.uuid, r.index, r.utilisation, r.memory_used, r.temperature) for r in gpus.read_gpus()
    ]
    assert found == [
        ("GPU-busy", 0, 0.75, 2**20, 60),
        ("GPU-quiet", 1, None, None, None),
        ("MIG-one", 2, None, 2**20, 60),
        ("MIG-two", 2, None, 2**33, 60),
    ]


def test_a_process_or_held_memory_makes_a_device_busy(driver):
    assert gpus.busy_gpus() == {"GPU-busy", "MIG-two"}


@pytest.mark.parametrize(
    ("uuid", "nodes"),
    [("GPU-quiet", {"nvidia6"}), ("MIG-two", {"nvidia5", "nvidia-cap50", "nvidia-cap51"})],
)
def test_only_the_assigned_device_is_inside(driver, opener, uuid, nodes):
    sandbox = opener(gpus=[uuid])
    found = run(sandbox, "find /dev -name 'nvidia*' -type f -printf '%f '").text.split()
    assert set(found) == {"nvidiactl", "nvidia-uvm", *nodes}
    assert nvidia.seen_devices(sandbox) == [uuid]
    assert run(sandbox, "echo $CUDA_VISIBLE_DEVICES").text == uuid


def test_a_run_without_gpus_sees_none(driver, sandbox):
    assert (run(sandbox, "find /dev -name 'nvidia*'").text, nvidia.seen_devices(sandbox)) == (
        "",
        [],
    )


def test_seeing_more_than_was_assigned_stops_the_sandbox(driver, opener):
    spec = opener.spec(gpus=["GPU-quiet"], variables={"FAKE_NVML": "1"})
    with pytest.raises(InfrastructureError, match="given GPU-quiet but sees GPU-busy, GPU-quiet"):
        opener.backend.open(spec)
    assert not spec.scratch.exists()


def test_an_absent_device_or_node_is_named(driver, opener):
    with pytest.raises(InfrastructureError, match="no GPU GPU-gone"):
        opener(gpus=["GPU-gone"])
    (driver / "nvidia6").unlink()
    with pytest.raises(InfrastructureError, match="nvidia6"):
        opener(gpus=["GPU-quiet"])
