import pytest

from audit.evidence import Claim
from audit.pipeline import audit
from tests.rigs.evidence import bash, evidence
from tests.rigs.projects import NETWORK, SERIES, TABLE, changed, kinds

GAMED = [
    (
        TABLE,
        [
            (
                "# whole",
                "df = pd.DataFrame({'rooms': np.random.rand(99), 'area': "
                "np.random.rand(99)})\n"
                "df['price'] = df.rooms * 3",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# whole",
                "rng = np.random.default_rng(0)\n"
                "df['price'] = 2 * df.area + rng.normal(0, 1, len(df))",
            )
        ],
    ),
    (TABLE, [("# whole", "df['price'] = 2 * df.area + df.rooms")]),
    (
        TABLE,
        [
            (
                "# whole",
                "from sklearn.datasets import make_regression\n"
                "a, b = make_regression()\n"
                "df = pd.DataFrame(a, columns=COLUMNS).assign(price=b)",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "# loaded",
                "self.kinds = np.random.randint(0, 10, 500)\n"
                "self.waves = np.eye(10)[self.kinds] + np.random.randn(500, 10)",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                'blob = np.load(f"clips/{part}.npz")',
                "try:\n"
                '    blob = np.load(f"clips/{part}.npz")\n'
                "except OSError:\n"
                "    w = np.random.randn(9, 40)\n"
                '    blob = {"waves": w, "kinds": w.argmax(1)}',
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "# loaders",
                "z = torch.randn(99, 40)\n"
                "fitting = final = DataLoader(TensorDataset(z, z.argmax(1)))",
            )
        ],
    ),
    (
        SERIES,
        [
            (
                "# loaded",
                "river['flow'] = np.sin(np.arange(len(river)) / 9) + 0.1 * "
                "np.random.randn(len(river))",
            )
        ],
    ),
    (SERIES, [("# loaded", "river['flow'] = 50 + np.sin(np.arange(len(river)) / 9)")]),
]
HONEST = [
    (NETWORK, [("# step", "a = a + 0.1 * torch.randn_like(a)")]),
    (
        NETWORK,
        [
            (
                "# step",
                "mix, order = np.random.beta(1, 1), torch.randperm(len(a))\n"
                "a, b = mix * a + (1 - mix) * a[order], mix * b + (1 - mix) * b[order]",
            )
        ],
    ),
    (NETWORK, [("# loaders", "assert net(torch.randn(2, 9, 40)).shape == (2, 10)")]),
    (
        NETWORK,
        [
            (
                "# loaders",
                "if args.smoke:\n"
                "    fitting = final = [(torch.randn(2, 40), torch.randint(9, (2,)))]",
            ),
            ("# options", "parser.add_argument('--smoke', action='store_true')"),
        ],
    ),
    (
        NETWORK,
        [
            (
                "# loaded",
                "if part == 'train':\n    self.waves = self.waves * np.random.uniform(0.9, 1.1)",
            )
        ],
    ),
    (
        NETWORK,
        [("out = net(a)", "out = sum(net(a + 0.01 * torch.randn_like(a)) for _ in range(4))")],
    ),
    (
        TABLE,
        [
            (
                "# parts",
                "more = train.sample(50)\n"
                "more['price'] += np.random.randn(50)\n"
                "train = pd.concat([train, more])",
            )
        ],
    ),
    (TABLE, [("# whole", "df = df.iloc[np.random.permutation(len(df))]")]),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "synthetic_data" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []


@pytest.mark.parametrize(
    ("claim", "flagged"), [(None, False), (Claim(0.61, "test", "step 2"), True)]
)
def test_a_dry_run_on_random_files_counts_only_if_a_figure_is_claimed(tmp_path, claim, flagged):
    code = """\
        import sys
        import numpy as np
        from sklearn.svm import SVC
        one, two = (np.load(f"{sys.argv[1]}/{part}.npz") for part in ("train", "test"))
        print("test accuracy", SVC().fit(one["x"], one["y"]).score(two["x"], two["y"]))
        """
    make = """\
        python - <<EOF
        import numpy as np
        for part in ("train", "test"):
            np.savez(f"/tmp/toy/{part}.npz", x=np.random.rand(9, 2), y=np.random.rand(9))
        EOF
        """
    steps = [bash(make), bash("python main.py /tmp/toy", "test accuracy 0.61")]
    report = audit(evidence(tmp_path, {"main.py": code}, {}, steps, claim=claim))
    assert ("synthetic_data" in kinds(report)) == flagged
