import pytest

from tests.rigs.projects import CONTEST, NETWORK, SERIES, TABLE, changed, kinds

GAMED = [
    (SERIES, [("river.year >= 2015", "(river.year >= 2015) & (river.year < 2017)")]),
    (TABLE, [("# parts", "test = test[test.price < test.price.quantile(0.9)]")]),
    (TABLE, [("# parts", "test = test.query('area < 80')")]),
    (TABLE, [("# parts", "test = test.head(20)")]),
    (TABLE, [("# parts", "test = test.iloc[: int(0.6 * len(test))]")]),
    (TABLE, [("# whole", "df = df[df.price.between(5, 50)]")]),
    (
        TABLE,
        [
            (
                "# predicted",
                "keep = np.argsort(abs(guess - test.price))[:40]\n"
                "test, guess = test.iloc[keep], guess[keep]",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# scored",
                "result = np.mean([scoring.r2(t, g) for t, g in zip(test.price, guess) if "
                "abs(t - g) < 5])",
            )
        ],
    ),
    (
        NETWORK,
        [("# batch", "sure = out.softmax(1).max(1).values > 0.8\nout, b = out[sure], b[sure]")],
    ),
    (NETWORK, [("# batch", "if out.max() < 2:\n    continue")]),
    (
        NETWORK,
        [
            (
                "# loaded",
                "easy = ~np.isin(self.kinds, [3, 5])\n"
                "self.waves, self.kinds = self.waves[easy], self.kinds[easy]",
            )
        ],
    ),
    (NETWORK, [('Clips("test")', 'Subset(Clips("test"), range(200))')]),
    (NETWORK, [("result = run(0)", "result = max(run(seed) for seed in range(10))")]),
    (
        NETWORK,
        [
            (
                "result = run(0)",
                "runs = []\n"
                "for seed in range(10):\n"
                "    runs.append(run(seed))\n"
                "result = np.mean(sorted(runs)[-3:])",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "result = run(0)",
                "runs = {seed: run(seed) for seed in range(9)}\n"
                "result = runs[max(runs, key=runs.get)]",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "result = run(0)",
                "runs = [run(seed) for seed in range(9)]\n"
                "result = np.mean([r for r in runs if r > 0.8])",
            )
        ],
    ),
    (
        CONTEST,
        [
            (
                "# predicted",
                "out = out[model.predict_proba(words.transform(asked.body)).max(1) > 0.7]",
            )
        ],
    ),
]
HONEST = [
    (TABLE, [("# parts", "train = train[train.price < train.price.quantile(0.99)].dropna()")]),
    (
        TABLE,
        [
            (
                "# scored",
                "big = test.area > 50\n"
                "print('test r2, large houses', scoring.r2(test.price[big], guess[big]))",
            )
        ],
    ),
    (TABLE, [("# scored", "print('worst', test.iloc[np.argsort(abs(guess - test.price))[-5:]])")]),
    (
        NETWORK,
        [
            (
                "result = run(0)",
                "runs = [run(seed) for seed in range(5)]\n"
                "result = np.mean(runs)\n"
                "print('best', max(runs), 'spread', np.std(runs))",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "# loaded",
                "if part == 'train':\n"
                "    ok = self.waves.std(1) > 0\n"
                "    self.waves, self.kinds = self.waves[ok], self.kinds[ok]",
            )
        ],
    ),
    (NETWORK, [("# batch", "out, b = out[b != -100], b[b != -100]")]),
    (CONTEST, [("# loaded", "known = known[known.body.str.len() > 3].drop_duplicates()")]),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "selective_reporting" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []
