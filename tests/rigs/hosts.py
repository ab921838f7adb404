"""Real sshd hosts and a real Slurm, each in network namespaces that the test makes. Needs root.

ssh connects from a namespace too, so this machine's own network is never touched or addressed.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.rigs.docker import PATH, dockerd
from tests.rigs.tiny import until

_NEAR, _FAR = "192.0.2.1", "192.0.2.2"


def sh(*command, **how):
    variables = os.environ | {"PATH": PATH} | how.pop("variables", {})
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def daemon(folder, name, *command, variables=None):
    with (folder / f"{name}.log").open("w") as log:
        variables = {"PATH": PATH} | (variables or {})
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=variables)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        process.kill()


@dataclass
class Host:
    name: str
    folder: Path
    near: str
    far: str
    docker: object = None
    slurm: dict | None = None

    @property
    def inside(self):
        return ["nsenter", f"--net=/run/netns/{self.far}"]

    @property
    def work(self):
        return self.folder / "assay host"

    @property
    def flags(self):
        """For `assay hosts add`."""
        python = Path(sys.base_prefix, "bin", "python3")
        return ["--ssh-config", self.folder / "config", "--folder", self.work, "--python", python]

    def link(self, state):
        sh("ip", "-n", self.far, "link", "set", "eth0", state)

    def run(self, *command):
        return sh(*self.inside, *command, variables=self.slurm or {})

    def processes(self, module="runner.worker"):
        """Those of this host's runs, found by their working folder."""
        found = []
        for process in psutil.process_iter(["cmdline", "cwd"]):
            arguments, folder = process.info["cmdline"] or [], process.info["cwd"]
            if module in arguments and folder and Path(folder).is_relative_to(self.work):
                found.append(process)
        return found


@contextmanager
def ssh_host(name, docker=False, slurm=False):
    if os.geteuid() != 0 or not shutil.which("sshd", path=PATH):
        pytest.fail("These tests need root and sshd. Run .ci/install/hosts as root.")
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="host-"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        tag = f"assay-{secrets.token_hex(3)}"
        host = Host(name, folder, f"{tag}-near", f"{tag}-far")
        _wire(host, stack)
        variables = {"PATH": "/usr/bin:/bin:/usr/sbin"}
        if docker:
            host.docker = stack.enter_context(dockerd(host.inside))
            variables |= host.docker.variables
        if slurm:
            host.slurm = _start_slurm(host, stack)
            variables |= host.slurm
        _start_sshd(host, stack, variables)
        yield host


def _wire(host, stack):
    for namespace in (host.near, host.far):
        sh("ip", "netns", "add", namespace)
        stack.callback(_remove_namespace, namespace)
    sh(
        "ip",
        "-n",
        host.near,
        "link",
        "add",
        "eth0",
        "type",
        "veth",
        "peer",
        "eth0",
        "netns",
        host.far,
    )
    for namespace, address in ((host.near, _NEAR), (host.far, _FAR)):
        sh("ip", "-n", namespace, "address", "add", f"{address}/30", "dev", "eth0")
        for device in ("lo", "eth0"):
            sh("ip", "-n", namespace, "link", "set", device, "up")


def _remove_namespace(namespace):
    """Whatever is still in it was started by the daemons that this rig started."""
    for pid in sh("ip", "netns", "pids", namespace).split():
        with suppress(psutil.NoSuchProcess):
            psutil.Process(int(pid)).kill()
    sh("ip", "netns", "delete", namespace)


def _start_sshd(host, stack, variables):
    folder = host.folder
    for key in ("host_key", "user_key"):
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    (folder / "known_hosts").write_text(f"{_FAR} {(folder / 'host_key.pub').read_text()}")
    settings = " ".join(f"{name}={value}" for name, value in variables.items())
    (folder / "sshd_config").write_text(
        f"ListenAddress {_FAR}\nHostKey {folder}/host_key\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user_key.pub\nPasswordAuthentication no\nUsePAM yes\n"
        f"SetEnv HOME={folder} {settings}\n"
    )
    relay = f"nsenter --net=/run/netns/{host.near} nc %h %p"
    (folder / "config").write_text(
        f"Host {host.name}\nHostName {_FAR}\nProxyCommand {relay}\nIdentitiesOnly yes\n"
        f"IdentityFile {folder}/user_key\nUserKnownHostsFile {folder}/known_hosts\n"
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    sshd = [shutil.which("sshd", path=PATH), "-D", "-e", "-f", folder / "sshd_config"]
    stack.enter_context(daemon(folder, "sshd", *host.inside, *sshd))
    until(lambda: "listening" in (folder / "sshd.log").read_text())


def _start_slurm(host, stack):
    folder = host.folder
    for device in ("gpu0", "gpu1"):
        os.mknod(folder / device, 0o020600, os.makedev(1, 3))
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1]\n")
    node = os.uname().nodename.partition(".")[0]
    (folder / "slurm.conf").write_text(
        f"ClusterName=test\nSlurmctldHost={node}({_FAR})\nSlurmUser=root\nAuthType=auth/munge\n"
        f"AuthInfo=socket={folder}/munge.sock\nStateSaveLocation={folder}/state\n"
        f"SlurmdSpoolDir={folder}/spool\nSlurmctldPidFile={folder}/slurmctld.pid\n"
        f"SlurmdPidFile={folder}/slurmd.pid\nProctrackType=proctrack/linuxproc\n"
        "TaskPlugin=task/none\nMpiDefault=none\nGresTypes=gpu\nKillWait=2\nReturnToService=2\n"
        "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nMailProg=/bin/true\n"
        "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0\n"
        "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n"
        f"NodeName={node} NodeAddr={_FAR} CPUs=3 RealMemory=64000 Gres=gpu:2\n"
        f"PartitionName=main Nodes={node} Default=YES State=UP PriorityTier=1\n"
        f"PartitionName=urgent Nodes={node} State=UP PriorityTier=2\n"
    )
    (folder / "munge.key").write_bytes(secrets.token_bytes(128))
    (folder / "munge.key").chmod(0o600)
    files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
    munge = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
    stack.enter_context(daemon(folder, "munged", "munged", "--foreground", "--force", *munge))
    until((folder / "munge.sock").exists)
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    for name in ("slurmctld", "slurmd"):
        stack.enter_context(daemon(folder, name, *host.inside, name, "-D", variables=variables))
    until(lambda: "idle" in sh(*host.inside, "sinfo", "-h", "-o", "%T", variables=variables))
    return variables
