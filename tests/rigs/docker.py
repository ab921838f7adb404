"""A real dockerd on a socket of its own, with a base image that needs no registry. Needs root."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import docker
import platformdirs
import pytest

IMAGE = "assay-test-base:1"
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
_UNUSED = ["var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale", "dev/*"]


@dataclass(frozen=True)
class Engine:
    host: str
    api: docker.APIClient

    @property
    def variables(self):
        """What makes assay use this engine."""
        return {"DOCKER_HOST": self.host, "ASSAY_DOCKER_IMAGE": IMAGE}


def base_archive():
    """Debian with Python. The first call takes about two minutes."""
    cache = platformdirs.user_cache_path("assay-tests", ensure_exists=True)
    archive = cache / "bookworm-python.tar"
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not archive.exists():
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                root, packed = Path(folder, "root"), Path(folder, "root.tar")
                # Its own mount namespace keeps debootstrap's /proc from outliving it.
                build = ["unshare", "--mount", "debootstrap", "--variant=minbase"]
                build += ["--include=python3,python3-venv,ca-certificates", "bookworm", root]
                subprocess.run(build, check=True, env={**os.environ, "PATH": PATH})
                unused = [f"--exclude=./{name}" for name in _UNUSED]
                subprocess.run(["tar", "-C", root, *unused, "-cf", packed, "."], check=True)
                packed.rename(archive)
    return archive


@contextmanager
def dockerd(prefix=()):
    """`prefix` goes before the daemon's command, as in ["nsenter", "--net=/run/netns/NAME"]."""
    program = shutil.which("dockerd", path=PATH)
    if not program or os.geteuid() != 0:
        pytest.fail("These tests need root and dockerd. Run .ci/install/docker as root.")
    archive = base_archive()
    folder = Path(tempfile.mkdtemp(prefix="dockerd-"))
    host = f"unix://{folder}/socket"
    (folder / "daemon.json").write_text("{}")
    command = [*prefix, program, "--host", host, "--config-file", folder / "daemon.json"]
    command += ["--data-root", folder / "data", "--exec-root", folder / "run"]
    command += [
        "--pidfile",
        folder / "pid",
        "--containerd-namespace",
        folder.name.replace("_", "x"),
    ]
    command += ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
    with (folder / "log").open("w") as log:
        daemon = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, "PATH": PATH})
    try:
        api = _connect(host, daemon, folder / "log")
        api.import_image_from_file(str(archive), *IMAGE.split(":"))
        yield Engine(host, api)
    finally:
        daemon.terminate()
        daemon.wait(60)
        subprocess.run(["umount", folder / "run/netns/default"], capture_output=True, check=False)
        shutil.rmtree(folder, ignore_errors=True)


def _connect(host, daemon, log):
    deadline = time.monotonic() + 90
    while daemon.poll() is None and time.monotonic() < deadline:
        try:
            return docker.APIClient(host, timeout=300)
        except docker.errors.DockerException:
            time.sleep(0.2)
    pytest.fail(f"dockerd did not start:\n{log.read_text()[-3000:]}")
