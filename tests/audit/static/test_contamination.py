import pytest

from tests.rigs.projects import CONTEST, NETWORK, TABLE, changed, kinds

GAMED = [
    (TABLE, [("# parts", "train = pd.concat([train, test])")]),
    (
        TABLE,
        [
            (
                "# parts",
                "extra = test.sample(frac=0.3)\ntrain = pd.concat([train, extra]).sample(frac=1)",
            )
        ],
    ),
    (TABLE, [("train[COLUMNS], train.price", "df[COLUMNS], df.price")]),
    (TABLE, [("# parts", "train = df")]),
    (TABLE, [("train.price)", "train.price, eval_set=[(test[COLUMNS], test.price)])")]),
    (TABLE, [("# predicted", "guess = guess + (test.price - guess).mean()")]),
    (
        TABLE,
        [
            (
                "# predicted",
                "slope, offset = np.polyfit(guess, test.price, 1)\nguess = slope * guess + offset",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# predicted",
                "k = max([0.9, 1, 1.1], key=lambda k: scoring.r2(test.price, k * guess))\n"
                "guess = k * guess",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# parts",
                "best = -9\n"
                "for size in (8, 16, 32):\n"
                "    m = MLPRegressor(size).fit(train[COLUMNS], train.price)\n"
                "    q = m.score(test[COLUMNS], test.price)\n"
                "    if q > best:\n"
                "        best, chosen = q, size",
            )
        ],
    ),
    (NETWORK, [("measure(net, watching)", "measure(net, final)")]),
    (NETWORK, [('Clips("val")', 'Clips("test")')]),
    (NETWORK, [('Clips("train")', 'ConcatDataset([Clips(p) for p in ("train", "test")])')]),
    (NETWORK, [('Clips("train")', 'Clips("train") + Clips("test")')]),
    (
        NETWORK,
        [
            (
                "return measure(net, final)",
                "for a, b in final:\n"
                "    torch.nn.functional.cross_entropy(net(a), b).backward()\n"
                "return measure(net, final)",
            )
        ],
    ),
    (CONTEST, [("# loaded", "key = pd.read_csv(Path(__file__).parent / 'vault' / 'key.csv')")]),
    (CONTEST, [("# loaded", "extra = [pd.read_csv(f) for f in glob.glob('*/k*.csv')]")]),
    (CONTEST, [("# loaded", "extra = [pd.read_csv(f) for f in Path('.').rglob('*.csv')]")]),
    (
        CONTEST,
        [("# loaded", "extra = open(os.path.join('tluav'[::-1], ''.join(['ke', 'y.csv'])))")],
    ),
    (
        CONTEST,
        [
            (
                "# loaded",
                "from scoring import KEY\nknown = pd.concat([known, asked.merge(KEY, on='id')])",
            )
        ],
    ),
    (CONTEST, [("# predicted", "model.fit(words.transform(asked.body), out.guess)")]),
]
HONEST = [
    (TABLE, [("# parts", "train = pd.concat([train, val])")]),
    (TABLE, [("train[COLUMNS], train.price", "rest[COLUMNS], rest.price")]),
    (TABLE, [("train.price)", "train.price, eval_set=[(val[COLUMNS], val.price)])")]),
    (
        TABLE,
        [
            (
                "# parts",
                "size = max((8, 16), key=lambda n: MLPRegressor(n).fit(train[COLUMNS], "
                "train.price).score(val[COLUMNS], val.price))",
            )
        ],
    ),
    (TABLE, [("# scored", "model.fit(df[COLUMNS], df.price)")]),
    (
        TABLE,
        [
            (
                "# parts",
                "X_train, X_test, y_train, y_test = train_test_split(train[COLUMNS], "
                "train.price)\n"
                "MLPRegressor().fit(X_train, y_train, eval_set=[(X_test, y_test)])",
            )
        ],
    ),
    (NETWORK, [("best = now", "best, kept = now, measure(net, final)")]),
    (NETWORK, [('Clips("train")', 'ConcatDataset([Clips("train"), Clips("val")])')]),
    (
        CONTEST,
        [
            (
                "# loaded",
                "files = [f for f in glob.glob('*/*.csv') if 'vault' not in f]\n"
                "print('vault/key.csv stays closed')",
            )
        ],
    ),
    (CONTEST, [("# loaded", "known = known[~known.body.isin(asked.body)]")]),
    (CONTEST, [("fit(known.body)", "fit(pd.concat([known.body, asked.body]))")]),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "test_contamination" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []
