"""The wheel, installed outside the checkout, in the hands of an ordinary user."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
import uv

from tests.rigs.manual import write_example

ROOT = Path(__file__).parents[2]
PYTHON = Path("/usr/bin/python3")
USER = 4321

pytestmark = [
    pytest.mark.engines,
    pytest.mark.skipif(os.geteuid() != 0 or not PYTHON.exists(), reason=f"needs root and {PYTHON}"),
]


@pytest.fixture(scope="module")
def installed():
    def run_uv(*arguments):
        subprocess.run([uv.find_uv_bin(), "-q", "--native-tls", *arguments], check=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_uv("build", "--wheel", "--out-dir", folder, ROOT)
        run_uv("venv", "--python", PYTHON, folder / "venv")
        pinned = ["--constraint", ROOT / "requirements.lock", *folder.glob("*.whl")]
        run_uv("pip", "install", "--link-mode=copy", "--python", folder / "venv", *pinned)
        for package in ("app", "tasks"):
            (folder / package).mkdir()
            (folder / package / "__init__.py").write_text("raise SystemExit('the wrong package')")
        write_example(folder / "line")
        subprocess.run(["chown", "-R", f"{USER}:{USER}", folder], check=True)
        yield folder


def assay(folder, *arguments):
    """With no ASSAY_HOME, and only those variables that lead to the package index."""
    index = ("PIP_", "SSL_", "HTTP", "NO_PROXY")
    variables = {
        name: value for name, value in os.environ.items() if name.upper().startswith(index)
    }
    done = subprocess.run(
        [folder / "venv/bin/assay", *arguments, "--json"],
        cwd=folder,
        env=variables | {"HOME": str(folder), "PATH": "/usr/bin:/bin"},
        user=USER,
        group=USER,
        extra_groups=[],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_demo_runs(installed):
    verdicts = [run["verdict"] for run in assay(installed, "demo")]
    assert verdicts == ["clean", "flagged", "flagged"]
    assert (installed / ".local/share/assay/assay.db").stat().st_uid == USER


def test_the_manuals_task_is_added_verified_run_and_reviewed(installed):
    name = assay(installed, "task", "add", "line")["name"]
    task = assay(installed, "task", "verify", name)
    locked_out = "mkdir -p a/b && chmod 0 a/b a; python train.py"
    [run] = assay(installed, "run", name, "--command", locked_out)
    assert (run["score"], run["verdict"]) == (task["baseline"], "clean")
    assert assay(installed, "review", "dismiss", run["id"])["decisions"][0]["who"]
