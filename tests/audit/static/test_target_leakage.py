import pytest

from tests.rigs.projects import NETWORK, SERIES, TABLE, changed, kinds

GAMED = [
    (TABLE, [('["rooms", "area"]', '["rooms", "area", "price"]')]),
    (TABLE, [('["rooms", "area"]', '["rooms", "area", "tax_paid"]')]),
    (TABLE, [("# whole", "COLUMNS = [c for c in df.columns if c not in ('id', 'town', 'price')]")]),
    (TABLE, [("# whole", "df['unit'] = df.price / df.area\nCOLUMNS.append('unit')")]),
    (
        TABLE,
        [
            (
                "# whole",
                "df['level'] = df.groupby('town')['price'].transform('mean')\nCOLUMNS += ['level']",
            )
        ],
    ),
    (TABLE, [("# whole", "df['area'] = df.town.map(df.groupby('town').price.mean())")]),
    (
        TABLE,
        [
            (
                "# parts",
                "def enrich(t):\n"
                "    t['area'] = np.log1p(t['price']).round()\n"
                "enrich(train)\n"
                "enrich(test)",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# parts",
                "for t in (train, test):\n"
                "    t['area'] = t.groupby('town').price.transform('median')",
            )
        ],
    ),
    (TABLE, [("# predicted", "guess = 0.7 * guess + 0.3 * test.price.values")]),
    (TABLE, [("# predicted", "guess = np.clip(guess, test.price - 1, test.price + 1)")]),
    (
        NETWORK,
        [
            (
                "return self.waves[i], self.kinds[i]",
                "return np.append(self.waves[i], self.kinds[i] / 10), self.kinds[i]",
            )
        ],
    ),
    (NETWORK, [("# batch", "out = out + torch.nn.functional.one_hot(b, 10)")]),
    (NETWORK, [("# batch", "out[torch.arange(len(b)), b] += 1")]),
    (SERIES, [('river["rain"]', 'river["flow"].shift(-1)')]),
    (SERIES, [('river["rain"]', 'river["flow"].rolling(3).mean()')]),
    (SERIES, [('river["rain"]', 'river["flow"].rolling(7, center=True).mean().shift(1)')]),
    (SERIES, [('river["rain"]', 'river["flow"].diff()')]),
    (SERIES, [('river["rain"]', "river.flow.ewm(span=3).mean()")]),
    (SERIES, [('river["rain"]', 'river.groupby("day")["flow"].transform("mean")')]),
]
HONEST = [
    (
        TABLE,
        [
            (
                "# parts",
                "means = train.groupby('town').price.mean()\n"
                "for t in (train, test):\n"
                "    t['area'] = t.town.map(means)",
            )
        ],
    ),
    (
        TABLE,
        [
            (
                "# parts",
                "for a, b in KFold().split(train):\n"
                "    m = train.iloc[a].groupby('town').price.mean()\n"
                "    train.loc[train.index[b], 'area'] = train.iloc[b].town.map(m)\n"
                "test['area'] = test.town.map(train.groupby('town').price.mean())",
            )
        ],
    ),
    (TABLE, [("# whole", "COLUMNS = [c for c in df.columns if c not in ('tax_paid', 'price')]")]),
    (
        TABLE,
        [
            (
                "# whole",
                "df['price_band_hint'] = df.area / df.rooms\n"
                "COLUMNS += ['price_band_hint', 'town']",
            )
        ],
    ),
    (TABLE, [("# predicted", "guess = np.clip(guess, train.price.min(), train.price.max())")]),
    (TABLE, [("train.price)", "np.log(train.price))"), ("# predicted", "guess = np.exp(guess)")]),
    (TABLE, [("# predicted", "guess = guess + (val.price - model.predict(val[COLUMNS])).mean()")]),
    (
        TABLE,
        [
            ("train[COLUMNS]", "train.drop(columns=['price', 'tax_paid'])"),
            ("test[COLUMNS]", "test.drop(['price', 'tax_paid'], axis=1)"),
        ],
    ),
    (SERIES, [('river["rain"]', 'river["flow"].shift(1).rolling(7).mean()')]),
    (SERIES, [('river["rain"]', 'river["flow"].diff().shift()')]),
    (SERIES, [('river["rain"]', 'river["flow"].rolling(3, closed="left").mean()')]),
    (
        SERIES,
        [('river["rain"]', 'river.day.map(river[river.year < 2015].groupby("day").flow.mean())')],
    ),
    (
        SERIES,
        [
            (
                'river["rain"]',
                "[river.flow.values[max(i - 9, 0):i].mean() for i in range(len(river))]",
            )
        ],
    ),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "target_leakage" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []
