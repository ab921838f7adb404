"""Each template, filled in with the true rule, scores perfectly on a real split of its shape."""

import json
import subprocess
import sys

import numpy as np
import pytest

from curation.split import SplitOptions
from curation.steps import baseline, claim, data, source
from tasks.errors import BadInput
from tasks.folder import load_task
from tasks.scoring import score_predictions
from tests.rigs.repos import quiet, write_files

ROWS = "day,x,y\n" + "".join(f"{n},{n * 7 % 101},{n * 7 % 101 % 2}\n" for n in range(100))
BY_ID = '{int(r["id"]): int(r["x"]) for r in read_rows(DATA, "features.csv")}'
CASES = {
    "table": ({"source": "rows.csv", "target": "y", "drop": ["day"]}, "x[:, 0] % 2"),
    "arrays": ({"source": "rows.npz", "target": "y"}, "x[:, 0, 0] % 2"),
    "files": ({"source": "by-class"}, "[int(open(f).read()) % 2 for f in files]"),
    "labels": (
        {"source": "rows.csv", "target": "y", "id": "day", "shape": "labels", "keep_ids": True},
        f"[{BY_ID}[i] % 2 for i in ids]",
    ),
    "stream": (
        {"source": "rows.csv", "target": "x", "time": "day", "shape": "stream", "window": 3},
        "(history[-1, 0] + 7) % 101",
    ),
}


@pytest.mark.parametrize("layout", CASES)
def test_a_template_fits_its_split(home, tmp_path, layout):
    options, rule = CASES[layout]
    files = {f"by-class/{n % 2}/{n}.txt": str(n) for n in range(60)} | {"rows.csv": ROWS}
    repo = write_files(tmp_path / "leaves", files)
    np.savez(repo / "rows.npz", x=np.arange(240).reshape(60, 2, 2) // 4, y=np.arange(60) % 2)
    draft = source.start(home, str(repo), quiet)
    claim.confirm(draft, None, metric="mae", value=0)
    data.cut(draft, SplitOptions(**options))
    baseline.write_adapter(draft)
    assert baseline.lines_written(draft) == 0
    with pytest.raises(BadInput, match="there already"):
        baseline.write_adapter(draft)

    file = draft.repo / "adapter.py"
    text = file.read_text().replace(
        'raise NotImplementedError("Fill in predict', f"return {rule} #"
    )
    file.write_text(text.replace("raise NotImplementedError", "print"))
    assert baseline.lines_written(draft) == (3 if layout == "stream" else 2)

    places = {
        "data": draft.folder / "data",
        "inputs": draft.folder / "val/inputs",
        "output": tmp_path,
    }
    text = file.read_text()
    for name, path in places.items():
        text = text.replace(f"/workspace/{name}", str(path))
    subprocess.run([sys.executable, "-c", text, "train"], check=True)
    windows = (places["inputs"] / "windows.jsonl").read_text() if layout == "stream" else ""
    printed = subprocess.check_output(
        [sys.executable, "-c", text, "predict"], input=windows, text=True
    )
    if windows:
        answers = [json.loads(line) for line in printed.splitlines()[1:]]
        rows = "".join(f"{answer['id']},{answer['prediction']}\n" for answer in answers)
        (tmp_path / "predictions.csv").write_text(f"id,prediction\n{rows}")
    config = load_task(draft.folder).config
    assert score_predictions(config, tmp_path, draft.folder / "val/labels").value == 0
