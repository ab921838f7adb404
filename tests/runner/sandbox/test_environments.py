"""Conformance: building and caching environments."""

import io
import os
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from runner import sandbox as sandboxes
from runner.sandbox import environments
from tasks.errors import BadInput
from tests.rigs.sandboxes import MB, Result, python, run, task, wheel_files, write_wheel

BUILD_BACKEND = """
import os, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    files = {files!r}
    files["built.py"] = "SAW = %r" % [os.path.exists({store!r}), "OPENAI_API_KEY" in os.environ]
    with zipfile.ZipFile(folder + "/built-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "built-1.0-py3-none-any.whl"
"""


def write_source(folder, backend_code):
    project = '[build-system]\nrequires = []\nbuild-backend = "maker"\nbackend-path = ["."]\n'
    with tarfile.open(folder / "built-1.0.tar.gz", "w:gz") as tar:
        for name, text in {"pyproject.toml": project, "maker.py": backend_code}.items():
            member = tarfile.TarInfo(f"built-1.0/{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))


def test_packages_are_installed_compiled_pinned_and_pruned(opener, wheels, tmp_path):
    files = {"tiny/__init__.py": "def main(): print('hello')", "tiny/data/labels.csv": "1"}
    files["tiny/answers.py"] = "LABELS = [1]"
    files["tiny-1.0.dist-info/entry_points.txt"] = "[console_scripts]\ntiny = tiny:main\n"
    write_wheel(wheels, "tiny", files)
    wanted, lines = task(tmp_path, pip=["tiny"], remove=["tiny/data/*", "*/answers.py"]), []
    environment = opener.backend.prepare(wanted, lines.append)
    assert any("tiny==1.0" in line for line in lines)
    assert "tiny==1.0" in environments.pins(environment)
    sandbox = opener(environment=environment)
    assert run(sandbox, "tiny") == Result(0, b"hello\n")
    folder = run(sandbox, python("import tiny; print(*tiny.__path__)")).text
    left = run(sandbox, f"find {folder} -type f -printf '%f\\n' | sort").text.split()
    assert [name.split(".")[0] for name in left] == ["__init__", "__init__"]


def test_a_pin_is_found_in_any_of_pips_indexes(backend, wheels, tmp_path, monkeypatch):
    write_wheel(wheels, "spread", {"spread.py": ""})
    for index, version in (("main", "1.0"), ("extra", "2.0")):
        file = f"spread-{version}-py3-none-any.whl"
        page = tmp_path / index / "simple/spread/index.html"
        page.parent.mkdir(parents=True)
        page.write_text(f'<a href="../../{file}">{file}</a>')
    next(wheels.iterdir()).rename(tmp_path / "main/spread-1.0-py3-none-any.whl")
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "main/simple").as_uri())
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", (tmp_path / "extra/simple").as_uri())
    environment = backend.prepare(task(tmp_path, pip=["spread==1.0"]), print)
    assert "spread==1.0" in environments.pins(environment)


def test_it_is_built_once_even_when_asked_for_at_once(backend, wheels, tmp_path):
    write_wheel(wheels, "once", {"once.py": ""})
    wanted, lines = task(tmp_path, pip=["once"]), []
    with ThreadPoolExecutor(3) as pool:
        (environment,) = set(pool.map(lambda _: backend.prepare(wanted, lines.append), range(3)))
    assert sum("+ once==1.0" in line for line in lines) == 1
    os.utime(environment, (0, 0))
    assert backend.prepare(wanted, pytest.fail) == environment
    assert Path(environment).stat().st_mtime > 0


def test_the_remains_of_a_crash_are_replaced(opener, wheels, tmp_path):
    write_wheel(wheels, "crash", {"crash.py": ""})
    wanted = task(tmp_path, pip=["crash"])
    folder = Path(opener.backend.prepare(wanted, print))
    (folder / "environment.json").write_text('{"torn')
    (folder / "remains").touch()
    sandbox = opener(environment=opener.backend.prepare(wanted, print))
    assert (run(sandbox, python("import crash")).status, (folder / "remains").exists()) == (
        0,
        False,
    )


def test_a_forgotten_environment_comes_back_with_the_same_versions(backend, wheels, tmp_path):
    write_wheel(wheels, "moving", {"moving.py": ""})
    wanted = task(tmp_path, pip=["moving"])
    folder = Path(backend.prepare(wanted, print))
    sandboxes.forget(folder)
    assert {file.name for file in folder.iterdir()} == {"lock", "pins.txt"}
    write_wheel(wheels, "moving", {"moving.py": ""}, version="2.0")
    assert "moving==1.0" in environments.pins(backend.prepare(wanted, print))
    sandboxes.forget(folder)
    (wheels / "moving-1.0-py3-none-any.whl").unlink()
    with pytest.raises(BadInput, match="Delete that file"):
        backend.prepare(wanted, print)
    (folder / "pins.txt").unlink()
    assert "moving==2.0" in environments.pins(backend.prepare(wanted, print))


def test_install_code_sees_no_store_and_no_keys(
    opener, wheels, lasting_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    (lasting_home / "assay.db").touch()
    files = wheel_files("built", {"built.py": ""})
    write_source(wheels, BUILD_BACKEND.format(files=files, store=str(lasting_home / "assay.db")))
    write_wheel(wheels, "hook", {"hook.pth": f"import os; os.system('touch {tmp_path}/ran')"})
    opener.backend.prepare(task(tmp_path, pip=["hook"]), print)
    sandbox = opener(environment=opener.backend.prepare(task(tmp_path, pip=["built"]), print))
    assert run(sandbox, python("import built; print(built.SAW)")).text == "[False, False]"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({"pip": ["absent-package"]}, "absent-package"),
        ({"pip": ["built==1.0"]}, "no compiler here"),
        ({"remove": ["typo/*"]}, "matches nothing"),
    ],
)
def test_a_failed_build_says_why_each_time(backend, wheels, tmp_path, wanted, words):
    write_source(wheels, "raise SystemExit('no compiler here')")
    for _ in range(2):
        with pytest.raises(BadInput, match=words):
            backend.prepare(task(tmp_path, **wanted), print)


@pytest.mark.engines
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the CPU wheel is for Python 3.11")
def test_a_pytorch_loader_with_several_workers(opener, tmp_path):
    folders = [Path(folder) for folder in os.environ.get("PIP_FIND_LINKS", "").split()]
    found = [wheel for folder in folders for wheel in folder.glob("torch-*+cpu-*.whl")]
    if not found:
        pytest.skip("PIP_FIND_LINKS has no CPU wheel of PyTorch")
    wanted = task(tmp_path, pip=["torch==" + found[0].name.split("-")[1]])
    opener.environment = opener.backend.prepare(wanted, print)
    code = """
import torch
rows = torch.utils.data.TensorDataset(torch.ones(64, 3, 512, 512))
loader = torch.utils.data.DataLoader(rows, batch_size=8, num_workers=4)
print(sum(int(batch.mean()) for batch, in loader))
"""
    sandbox = opener.limited(memory=2048 * MB)
    result = run(sandbox, python(code), timeout=300)
    assert (result.status, result.text, sandbox.breach) == (0, "8", None), result.stderr
