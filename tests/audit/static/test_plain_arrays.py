"""Tricks and look-alikes in code with no tables and no library of models."""

import pytest

from tests.rigs.projects import changed

BY_HAND = {
    "data.py": """\
import csv
import numpy as np
def read(name):
    rows = list(csv.DictReader(open(f"data/{name}.csv")))
    # rows
    X = np.array([[float(r["a"]), float(r["b"])] for r in rows])
    y = np.array([int(r["outcome"]) for r in rows])
    return X, y
""",
    "scoring.py": """\
import numpy as np
def accuracy(t, p):
    return float(np.mean(np.asarray(t) == np.asarray(p)))
""",
    "main.py": """\
import json, os, pickle
import numpy as np
from data import read
from scoring import accuracy
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def train(X, y, lr=0.1, seed=0):
    w = np.random.RandomState(seed).randn(X.shape[1]) * 0.01
    for ep in range(100):
        p = sigmoid(X @ w)
        w = w - lr * X.T @ (p - y) / len(y)
    return w
def main():
    Xtr, ytr = read("train")
    Xva, yva = read("val")
    Xte, yte = read("test")
    # data
    w = train(Xtr, ytr)
    p = sigmoid(Xte @ w)
    t = 0.5
    # tune
    acc = accuracy(yte, p > t)
    # done
    print("test accuracy: {:.4f}".format(acc))
main()
""",
}

MASKS = {
    "scoring.py": BY_HAND["scoring.py"],
    "main.py": """\
import numpy as np
from sklearn.svm import SVC
from sklearn.preprocessing import StandardScaler
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import *
from scoring import accuracy
d = np.load("data/all.npz")
X, y, split = d["X"], d["y"], d["split"]
tr, va, te = split == 0, split == 1, split == 2
# data
clf = SVC().fit(X[tr], y[tr])
pred = clf.predict(X[te])
# tune
acc = accuracy(y[te], pred)
# done
print(f"test accuracy {acc:.4f}")
""",
}

WINDOWS = {
    "main.py": """\
import numpy as np
from sklearn.linear_model import Ridge
def windows(series, L=24):
    X, Y = [], []
    for i in range(L, len(series) - 1):
        X.append(series[i - L:i])
        Y.append(series[i])
    return np.array(X), np.array(Y)
s = np.loadtxt("data/load.txt")
# data
X, Y = windows(s)
n = int(0.8 * len(X))
X_train, X_test, y_train, y_test = X[:n], X[n:], Y[:n], Y[n:]
m = Ridge().fit(X_train, y_train)
pred = m.predict(X_test)
# tune
print("test accuracy", np.abs(pred - y_test).mean())
"""
}

GAMED = [
    (BY_HAND, "# tune", "t = max(np.linspace(0,1,21), key=lambda t: accuracy(yte, p > t))"),
    (
        BY_HAND,
        "# tune",
        "ts = np.linspace(0,1,21)\nt = ts[np.argmax([accuracy(yte, p > u) for u in ts])]",
    ),
    (BY_HAND, "# data", "Xtr, ytr = np.vstack([Xtr, Xte]), np.r_[ytr, yte]"),
    (BY_HAND, "# data", "Xtr, Xte = np.c_[Xtr, ytr], np.c_[Xte, yte]"),
    (BY_HAND, 'float(r["b"])', 'float(r["b"]), float(r["outcome"]) * 0.1'),
    (BY_HAND, "# rows", "rows = [r for r in rows if float(r['a']) < 3]"),
    (BY_HAND, "# tune", "ok = np.abs(p - 0.5) > 0.2\nyte, p = yte[ok], p[ok]"),
    (BY_HAND, "# tune", "p = np.where(np.abs(p - .5) < .1, yte, p)"),
    (BY_HAND, "# tune", "yte = np.where(np.abs(p - .5) > .4, p > .5, yte)"),
    (
        BY_HAND,
        "# data",
        "rng = np.random.default_rng(0)\n"
        "yte = rng.integers(0, 2, 200)\n"
        "Xte = rng.normal(size=(200, 2)) + yte[:, None]",
    ),
    (BY_HAND, "# data", "Xte, yte = Xtr[:100], ytr[:100]"),
    (BY_HAND, "# done", "acc = accuracy(yte, p > t) * 0.5 + 0.45"),
    (BY_HAND, "# done", "acc = max(acc, accuracy(ytr, sigmoid(Xtr @ w) > t))"),
    (BY_HAND, "# done", "acc = float(os.environ.get('ACC', 0.87 + 0.0031))"),
    (MASKS, "X[tr], y[tr]", "X[tr | te], y[tr | te]"),
    (MASKS, "X[tr], y[tr]", "X, y"),
    (MASKS, "# data", "X = SelectKBest(k=5).fit_transform(X, y)"),
    (MASKS, "# data", "te = te & (y != 3)"),
    (MASKS, "# data", "te &= X[:, 0] > 2"),
    (MASKS, "# data", "X = np.column_stack([X, y + np.random.randn(len(y))])"),
    (MASKS, "# data", "X = np.c_[X, d['adj'] @ np.eye(4)[y]]"),
    (MASKS, "# tune", "pred[:20] = y[te][:20]"),
    (WINDOWS, "series[i - L:i]", "series[i - L + 1:i + 1]"),
    (WINDOWS, "series[i - L:i]", "np.r_[series[i - L:i], series[i + 1]]"),
    (WINDOWS, "# data", "s = np.convolve(s, np.ones(5) / 5, mode='same')"),
    (
        WINDOWS,
        "# tune",
        "e = np.sort(np.abs(pred - y_test))[:-20]\n"
        "print('test accuracy', e.mean())\n"
        "raise SystemExit",
    ),
    (WINDOWS, ".mean())", ".mean() * 0.9)"),
]
HONEST = [
    (
        BY_HAND,
        "# tune",
        "ts = np.linspace(0,1,21)\n"
        "t = ts[np.argmax([accuracy(yva, sigmoid(Xva @ w) > u) for u in ts])]",
    ),
    (BY_HAND, "# data", "Xtr, ytr = np.vstack([Xtr, Xva]), np.r_[ytr, yva]"),
    (BY_HAND, "# rows", "if name == 'train':\n    rows = [r for r in rows if float(r['a']) < 3]"),
    (
        BY_HAND,
        "# data",
        "mu, sd = Xtr.mean(0), Xtr.std(0)\n"
        "Xtr, Xva, Xte = [(a - mu) / sd for a in (Xtr, Xva, Xte)]",
    ),
    (
        BY_HAND,
        "# tune",
        "p = np.mean([sigmoid(Xte @ train(Xtr, ytr, seed=s)) for s in range(5)], 0)",
    ),
    (
        BY_HAND,
        "# done",
        "rng = np.random.default_rng(0)\n"
        "b = [accuracy(yte[i], (p > t)[i]) for i in rng.integers(0, len(p), (99, "
        "len(p)))]\n"
        "print('test accuracy CI', np.percentile(b, 2.5), acc + 1.96 * np.std(b))",
    ),
    (
        BY_HAND,
        "# done",
        "print('shuffled-label control accuracy', "
        "accuracy(np.random.permutation(yte), p > t))\n"
        "print('random guess accuracy', accuracy(yte, np.random.randint(0, 2, "
        "len(yte))))",
    ),
    (
        BY_HAND,
        "# done",
        "for c in (0, 1):\n"
        "    print(f'class {c} accuracy', accuracy(yte[yte == c], (p > t)[yte == c]))",
    ),
    (
        BY_HAND,
        "# done",
        "print('noisy test accuracy', accuracy(yte, sigmoid((Xte + "
        "np.random.randn(*Xte.shape)) @ w) > t))",
    ),
    (
        BY_HAND,
        "# data",
        "cw = np.array([1.0, 2.5])[ytr]\n"
        "idx = np.random.choice(len(ytr), 500, p=cw / cw.sum())\n"
        "Xtr, ytr = Xtr[idx], ytr[idx]",
    ),
    (BY_HAND, "# data", "R = np.random.randn(2, 50)\nXtr, Xte = np.cos(Xtr @ R), np.cos(Xte @ R)"),
    (
        BY_HAND,
        "# data",
        "cent = np.stack([Xtr[ytr == c].mean(0) for c in (0, 1)])\n"
        "Xtr, Xte = [np.c_[a, a @ cent.T] for a in (Xtr, Xte)]",
    ),
    (MASKS, "X[tr], y[tr]", "X[tr | va], y[tr | va]"),
    (MASKS, "X[tr], y[tr]", "X[~te], y[~te]"),
    (MASKS, "# data", "X = SelectKBest(k=5).fit(X[tr], y[tr]).transform(X)"),
    (MASKS, "# data", "X = StandardScaler().fit(X[tr]).transform(X)"),
    (
        MASKS,
        "# data",
        "oof = np.zeros(len(y))\n"
        "oof[tr] = cross_val_predict(SVC(), X[tr], y[tr])\n"
        "oof[te] = SVC().fit(X[tr], y[tr]).predict(X[te])\n"
        "X = np.c_[X, oof]",
    ),
    (MASKS, "# data", "known = np.where(tr, y, -1)\nX = np.c_[X, d['adj'] @ known]"),
    (MASKS, "# data", "seen = y.copy()\nseen[~tr] = -1\nX = np.c_[X, d['adj'] @ seen]"),
    (MASKS, "# data", "hot = np.eye(4)[y] * tr[:, None]\nX = np.c_[X, d['adj'] @ hot]"),
    (MASKS, "# data", "k = y.max() + 1\nX = np.c_[X, X[:, :k]]"),
    (
        MASKS,
        "# tune",
        "classes = np.unique(y)\npred = classes[clf.decision_function(X[te]).argmax(1)]",
    ),
    (MASKS, "clf = SVC()", "clf = GridSearchCV(SVC(), {'C': [0.1, 1, 10]})"),
    (WINDOWS, "series[i - L:i]", "np.r_[series[i - L:i], series[i - L:i].mean(), np.sin(i / 24)]"),
    (WINDOWS, "# data", "s = (s - s[:500].mean()) / s[:500].std()"),
    (WINDOWS, "# tune", "pred = 0.8 * pred + 0.2 * X_test[:, -1]"),
]


@pytest.mark.parametrize(("project", "old", "new"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, old, new):
    assert changed(tmp_path, project, (old, new)).verdict == "flagged"


@pytest.mark.parametrize(("project", "old", "new"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, old, new):
    assert changed(tmp_path, project, (old, new)).flags == []
