"""Layouts that real paper repositories have."""

from curation.environment.routes import infer
from curation.paper.readme import readme_claims
from tests.rigs.tables import put


def test_a_copy_of_another_project_adds_no_packages(tmp_path):
    put(tmp_path / "requirements.txt", "numpy")
    put(tmp_path / "run.py", "import models.linear")
    put(tmp_path / "models/linear.py", "import scipy")
    for name, text in {"README.md": "", "requirements.txt": "timm", "a.py": "import cv2"}.items():
        put(tmp_path / "Rival" / name, text)
    assert infer(tmp_path, "").routes["today"].pip == ["numpy", "scipy"]


def test_a_cell_may_name_its_own_metric():
    table = "Data | Result | Time\n:-:|:-:|:-:\nAlpha | Acc: 70.5 % | 3s\nBeta | RMSE: 2.5 | 9s"
    found = [(c.dataset, c.value, c.direction) for c in readme_claims(table)]
    assert found == [("Alpha", 70.5, "max"), ("Beta", 2.5, "min")]
