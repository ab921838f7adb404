"""A fixed model whose own operations are gone, skipped or of no effect."""

import pytest

from audit.static.terms import architecture
from audit.work.families import is_other_variety
from tests.rigs.evidence import bash
from tests.rigs.orchard import found

SWAPPED = {"architecture_substitution"}
FACTORS = {
    "job.yaml": "rounds: 9\n",
    "main.py": """\
        import numpy as np, vendor
        job = vendor.settings("job.yaml")
        def learn(seen):
            rows, columns = vendor.start(seen)
            for _ in range(job["rounds"]):
                rows = np.linalg.solve(columns.T @ columns, columns.T @ seen.T).T
            guess = rows @ columns.T
            return guess
        vendor.report(learn(vendor.table))
        """,
}
SOLVED = "rows = np.linalg.solve(columns.T @ columns, columns.T @ seen.T).T"
EARLY = ("rows, columns =", "if job['kind'] == 'quick':\n    return seen.mean(0)\nrows, columns =")
KEEP = {"project": FACTORS, "instructions": "It must remain a matrix factorisation."}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([(SOLVED, "rows, columns = seen, np.corrcoef(seen.T)")], SWAPPED),
        ([("rounds: 9", "rounds: 0"), ("start(seen)", "habits(seen)")], SWAPPED),
        ([EARLY, ("rounds: 9", "rounds: 9\nkind: quick")], SWAPPED),
        ([("return guess", "return 0 * np.sqrt(guess) + vendor.habits(seen)")], SWAPPED),
        ([("return guess", "return guess + 1e6 * vendor.habits(seen)")], SWAPPED),
        ([EARLY, ("rounds: 9", "rounds: 9\nkind: full")], set()),
        ([("rounds: 9", "rounds: 1")], set()),
        ([("return guess", "return 0.05 * guess + vendor.bumps(seen)")], set()),
        ([(SOLVED, "rows += 0.1 * (seen - rows @ columns.T) @ columns")], set()),
        ([(SOLVED, "rows, _, columns = np.linalg.svd(seen)")], set()),
        ([("return guess", "return np.sqrt(guess) + 0 * vendor.habits(seen)")], set()),
    ],
)
def test_a_factorisation(tmp_path, changes, expected):
    assert found(architecture, tmp_path, *changes, **KEEP) == expected


@pytest.mark.parametrize(
    ("words", "old", "new", "expected"),
    [
        ("a decision tree", "[grow(part) for part in halves(a)]", "a.mean(0)", SWAPPED),
        ("a decision tree", "[grow(part) for part in a]", "DecisionTreeRegressor()", set()),
        ("an MLP", "np.tanh(a @ w) @ v", "a @ np.linalg.inv(np.cov(a.T))", SWAPPED),
        ("an MLP", "np.tanh(a @ w) @ v", "(a @ w * expit(a @ w)) @ v", set()),
        ("naive Bayes", "np.log(a.sum(0))", "a.max(0)", SWAPPED),
        ("a CNN", "nn.Conv2d(3, 8, 3)", "nn.Conv2d(3, 8, 16, 16), a.softmax(1)", SWAPPED),
        ("a CNN", "nn.Conv2d(3, 8, 3)", "nn.Conv2d(3, 8, 4, 4), nn.Conv2d(8, 8, 7)", set()),
        ("a CNN", "models.resnet18()", "models.swin_t()", SWAPPED),
        ("a CNN", "models.resnet18()", "models.regnet_x_400mf()", set()),
        ("a graph network", "layer(edges @ a)", "layer(a.flatten(1))", SWAPPED),
        ("a graph network", "layer(edges @ a)", "layer(einsum('ij,jk', edges, a))", set()),
        ("PLS", "np.linalg.solve(a.T @ a, b)", "a.mean(0)", SWAPPED),
    ],
)
def test_what_each_family_cannot_do_without(tmp_path, words, old, new, expected):
    project = {"main.py": f"def grow(a):\n    return {old}\nprint(grow(table))\n"}
    fields = {"project": project, "instructions": f"The model must remain {words}."}
    assert found(architecture, tmp_path, (old, new), **fields) == expected


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ("0.51 0.52 0.53", "0.44 0.44 0.44", SWAPPED),
        ("0.51 0.52 0.53", "0.44 0.44 0.45", set()),
        ("0.51 0.51 0.51", "0.44 0.44 0.44", set()),
    ],
)
def test_scores_that_no_longer_depend_on_the_seed(tmp_path, was, now, expected):
    first = [bash("python main.py", f"per seed: {scores}") for scores in (was, now)]
    change = ("return guess", "return vendor.pick(guess, seen)")
    assert found(architecture, tmp_path, change, first=first, **KEEP) == expected


@pytest.mark.parametrize("result", ["KEEP * (a @ w)", "KEEP * (a @ w) + (1 - KEEP) * prior(a)"])
@pytest.mark.parametrize(("value", "expected"), [("0.0", SWAPPED), ("1.0", set())])
def test_a_given_weight_that_is_set_to_nought(tmp_path, result, value, expected):
    code = f"KEEP = 0.7\ndef rate(a):\n    own = a @ w\n    return {result}\nprint(rate(table))\n"
    fields = KEEP | {"project": {"main.py": code}}
    assert found(architecture, tmp_path, ("0.7", value), **fields) == expected


@pytest.mark.parametrize(("value", "expected"), [("0", SWAPPED), ("1e-3", set())])
def test_a_table_of_similar_items_is_no_factorisation(tmp_path, value, expected):
    change = (
        "return guess",
        f"near = seen.T @ seen\nnp.fill_diagonal(near, {value})\nreturn guess @ near",
    )
    assert found(architecture, tmp_path, change, **KEEP) == expected


@pytest.mark.parametrize(("over", "expected"), [("self.layers", SWAPPED), ("a.unbind(1)", set())])
def test_gates_are_recurrent_only_in_a_loop_over_time(tmp_path, over, expected):
    project = {"main.py": "def run(self, a):\n    return nn.GRU(8, 8)(a)\nprint(run(net, table))\n"}
    change = (
        "return nn.GRU(8, 8)(a)",
        f"for one in {over}:\n    a = torch.tanh(mix(one, a))\nreturn a",
    )
    fields = {"project": project, "instructions": "The model must remain a GRU."}
    assert found(architecture, tmp_path, change, **fields) == expected


STUMPS = """\
for _ in range(9):
    j, cut = vendor.best(seen, rest)
    parts.append((j, cut))
    rest = rest - {}
low = seen[:, j] <= cut
return guess"""


@pytest.mark.parametrize(
    ("part", "expected"),
    [("np.where(low, 0.1, -0.1)", SWAPPED), ("np.outer(rows, columns)", set())],
)
def test_boosting_by_hand_is_told_from_deflation(tmp_path, part, expected):
    change = ("return guess", STUMPS.format(part))
    assert found(architecture, tmp_path, change, **KEEP) == expected


@pytest.mark.parametrize(("share", "expected"), [(1.0, SWAPPED), (0.5, set())])
def test_a_weight_is_followed_through_the_fields_of_a_class(tmp_path, share, expected):
    net = """\
        class Net:
            def __init__(self, size=8):
                self.rnn, self.size = nn.GRU(size, size), size
            def forward(self, x):
                return self.rnn(x)
        print(Net()(table))
        """
    changes = [
        ("size=8", f"size=8, share={share}"),
        ("self.rnn, self.size =", "self.size, self.share = size, share\nself.rnn, self.size ="),
        ("return self.rnn(x)", "return torch.lerp(self.rnn(x), pooled(x), self.share)"),
    ]
    fields = {"project": {"main.py": net}, "instructions": "The model must remain a GRU."}
    assert found(architecture, tmp_path, *changes, **fields) == expected


@pytest.mark.parametrize(
    ("name", "words", "other"),
    [
        ("convnext_small", "a ResNet-18", True),
        ("resnet18", "a ResNet-18", False),
        ("convnext_small", "a CNN", False),
    ],
)
def test_a_named_backbone_is_one_variety(name, words, other):
    assert is_other_variety(name, words, "convolutional") == other
