import os
import pickle
import random

import numpy as np
import pytest
import scipy.sparse

from curation.scan import scan
from curation.split import SplitOptions, describe_source, split
from tasks.errors import BadInput
from tests.rigs.tables import put, read_csv


def pictures(root, count=40):
    for label in ("cat", "dog"):
        for number in range(count):
            content = b"\x89PNG" + random.Random(f"{root.name}{label}{number // 2}").randbytes(60)
            put(root / label / f"{label}_{number}.PNG", content)
    return root


def test_files_lose_their_names_times_and_order(tmp_path):
    source, out = pictures(tmp_path / "all", 80), tmp_path / "out"
    put(source / "cat/.DS_Store", "clutter")
    split(SplitOptions(source=source), out)
    labels = {row["id"]: row["label"] for row in read_csv(out / "test/labels/labels.csv")}
    truth = {file.read_bytes(): file.parent.name for file in source.glob("*/*")}
    test = {
        row["id"]: out / "test/inputs" / row["file"]
        for row in read_csv(out / "test/inputs/test.csv")
    }
    assert {name: truth[file.read_bytes()] for name, file in test.items()} == labels
    assert all(file.stem.isdigit() for file in test.values())
    assert len({file.stat().st_mtime for file in test.values()}) == 1
    trained = {file.read_bytes() for file in out.glob("data/*/*")}
    assert not trained & {file.read_bytes() for file in test.values()}
    assert scan(out).leaks == []


def test_folders_named_train_and_test_are_the_papers_split(tmp_path):
    pictures(tmp_path / "all/train")
    pictures(tmp_path / "all/test", 10)
    result = split(SplitOptions(source=tmp_path / "all"), tmp_path / "out")
    assert (result.method, result.train + result.val, result.test) == ("the paper's own", 80, 20)


def test_a_table_may_name_the_files(tmp_path):
    root = pictures(tmp_path / "all")
    rows = [{"path": file.relative_to(root), "y": file.parent.name} for file in root.glob("*/*")]
    split(
        SplitOptions(source=put(tmp_path / "t.csv", rows), target="y", files=root), tmp_path / "out"
    )
    assert list(read_csv(tmp_path / "out/test/inputs/test.csv")[0]) == ["id", "file"]


def arrays():
    draw = np.random.default_rng(0)
    x, y = draw.normal(size=(200, 4, 3)), draw.integers(0, 3, 200)
    return {"x": x[:150], "y": np.eye(3)[y[:150]], "x_test": x[150:], "y_test": np.eye(3)[y[150:]]}


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("name", ["all.npz", "all.pkl"])
def test_arrays_keep_their_labels(tmp_path, name):
    data, source, out = arrays(), tmp_path / name, tmp_path / "out"
    if name.endswith("npz"):
        np.savez(source, **data)
    else:
        put(source, pickle.dumps(data | {"trap": Touches(tmp_path / "ran")}))
    result = split(SplitOptions(source=source, target="y"), out)
    test = np.load(out / "test/inputs/test.npz")
    labels = {row["id"]: int(row["label"]) for row in read_csv(out / "test/labels/labels.csv")}
    truth = {x.tobytes(): y.argmax() for x, y in zip(data["x_test"], data["y_test"], strict=True)}
    assert (result.test, sorted(test)) == (50, ["id", "x"])
    assert [truth[x.tobytes()] for x in test["x"]] == [labels[key] for key in test["id"]]
    assert scan(out).leaks == []
    put(out / "repo" / name, source.read_bytes())
    assert [leak.where for leak in scan(out).leaks] == [f"repo/{name}"]
    assert not (tmp_path / "ran").exists()


def test_bad_arrays_name_the_cause(tmp_path):
    np.savez(tmp_path / "all.npz", **arrays())
    assert describe_source(tmp_path / "all.npz") == ["x", "y", "x_test", "y_test"]
    with pytest.raises(BadInput, match="x\\+x has 300 rows and y has 200"):
        split(
            SplitOptions(source=tmp_path / "all.npz", target="y", features=["x+x"]),
            tmp_path / "a",
        )
    with pytest.raises(BadInput, match="not a pickle of arrays"):
        split(
            SplitOptions(source=put(tmp_path / "cut.pkl", b"\x80\x04]q"), target="y"),
            tmp_path / "b",
        )


def test_a_planetoid_graph_keeps_node_order_and_loses_spare_labels(tmp_path):
    draw = np.random.default_rng(0)
    classes, test = draw.integers(0, 4, 900), draw.permutation(np.arange(700, 900))
    x, y = (
        scipy.sparse.csr_matrix(draw.random((900, 30)) < 0.3, dtype=np.float32),
        np.eye(4)[classes],
    )
    files = {
        "x": x[:20],
        "y": y[:20],
        "allx": x[:700],
        "ally": y[:700],
        "tx": x[test],
        "ty": y[test],
    }
    files["graph"] = {node: [(node + 1) % 900] for node in range(900)}
    out = tmp_path / "out"
    for name, value in files.items():
        put(out / f"repo/ind.toy.{name}", pickle.dumps(value, protocol=2))
    put(out / "repo/ind.toy.test.index", "\n".join(map(str, test)))
    result = split(SplitOptions(source=out / "repo/ind.toy"), out)
    assert (result.shape, result.train, result.val, result.test) == ("labels", 20, 500, 200)
    assert all(
        classes[int(r["id"])] == int(r["label"]) for r in read_csv(out / "test/labels/labels.csv")
    )
    assert pickle.loads((out / "data/ind.toy.ally").read_bytes()).sum() == 520
    assert pickle.loads((out / "data/ind.toy.ty").read_bytes()).sum() == 0
    found = {leak.where: leak.kind for leak in scan(out).leaks}
    assert found == {"repo/ind.toy.ally": "spare_labels", "repo/ind.toy.ty": "copy"}
