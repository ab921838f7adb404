import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from curation.environment import faults
from curation.environment.routes import infer
from tests.rigs.repos import write_files

CONDA = """\
dependencies:
  - python=3.6.9
  - pytorch::pytorch=1.9.0=py3.6_cuda
  - cudatoolkit=10.2
  - pip: [tqdm==4.1]
"""
DOCKERFILE = "FROM python:3.9\nRUN pip install -r r.txt --no-cache-dir \\\n 'tqdm==4.1' && make"


@pytest.mark.parametrize(
    ("files", "python", "pins"),
    [
        (
            {"requirements.txt": "tqdm==4.1 # bar\n-r more.txt", "more.txt": "sklearn"},
            "3.7",
            ["scikit-learn"],
        ),
        ({"setup.py": "deps = ['tqdm==4.1']\nsetup(install_requires=deps)"}, "3.7", []),
        ({"setup.cfg": "[options]\ninstall_requires =\n  tqdm==4.1"}, "3.7", []),
        ({"pyproject.toml": "[project]\ndependencies = ['tqdm==4.1']"}, "3.7", []),
        ({"environment.yml": CONDA}, "3.6", ["torch==1.9.0.*"]),
        ({"Dockerfile": DOCKERFILE}, "3.9", []),
    ],
)
def test_one_route_ignores_the_pins_and_the_other_keeps_them(tmp_path, files, python, pins):
    found = infer(write_files(tmp_path, files), "2019-05-01")
    older, today = found.routes["older"], found.routes["today"]
    assert (older.python, older.pip) == (python, [*pins, "tqdm==4.1"])
    assert (today.python, today.pip) == (None, [Requirement(pin).name for pin in older.pip])


def test_imports_fill_the_gaps_but_an_unknown_name_is_never_installed(tmp_path):
    code = "import cv2\nimport sklearn\nimport utils\nimport leafnet\ntry:\n  import wandb"
    found = infer(
        write_files(tmp_path, {"run.py": code, "utils.py": "", "tests/t.py": "import jax"}), ""
    )
    assert found.routes["today"].pip == ["opencv-python-headless", "scikit-learn"]
    assert found.notes == ["run.py:4 imports leafnet. If it is needed, add its package."]


def test_tensorflow_1_needs_the_older_route(tmp_path):
    found = infer(
        write_files(tmp_path, {"run.py": "import tensorflow as tf\ntf.Session()"}), "2024"
    )
    assert (found.advised, found.routes["older"].python) == ("older", "3.7")
    assert "tensorflow<2" in found.routes["older"].pip


def test_mends_follow_the_versions_that_are_installed(tmp_path):
    code = "a = np.Inf + np.float(1) + np.float32(1)\nmodel.cuda()\n"
    file = write_files(tmp_path, {"run.py": code}) / "run.py"
    faults.mend(tmp_path, ["numpy==1.26.0"])
    assert file.read_text().startswith('a = np.Inf + float(1) + np.float32(1)\nmodel.to("cuda" if')
    assert faults.mend(tmp_path, ["numpy==2.1.0"]) == [
        "Mended run.py: numpy 2.0 removed Inf, Infinity, infty."
    ]
    assert "np.inf +" in file.read_text()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("AttributeError: module 'numpy' has no attribute 'float'.", "numpy 1.24 removed"),
        ("AttributeError: `np.Inf` was removed in the NumPy 2.0 release.", "numpy 2.0 removed Inf"),
        ("ImportError: cannot import name 'logsumexp' from 'scipy.misc'", "scipy 1.3 removed"),
        ("AssertionError: Torch not compiled with CUDA enabled", "asks for a GPU"),
        ("× No solution found when resolving dependencies:", "pinned version cannot be installed"),
        ("URLError: Temporary failure in name resolution", "has no network"),
    ],
)
def test_the_usual_failures_get_a_cause(output, cause):
    (found,) = faults.in_output(output)
    assert cause in found


NAMES = [
    "requirements.txt",
    "setup.py",
    "setup.cfg",
    "pyproject.toml",
    "environment.yml",
    "Dockerfile",
    "a.py",
]
PARTS = [
    "numpy",
    "==",
    "1.0",
    "\n",
    "- ",
    "[",
    "]",
    "dependencies",
    ": ",
    "pip install ",
    "import ",
    "-e ",
    "=",
    "\0",
]


@given(st.sampled_from(NAMES), st.lists(st.sampled_from(PARTS)).map("".join))
def test_any_file_gives_only_valid_requirements(tmp_path_factory, name, text):
    found = infer(write_files(tmp_path_factory.mktemp("repo"), {name: text}), "")
    assert all(Requirement(line).name for route in found.routes.values() for line in route.pip)
