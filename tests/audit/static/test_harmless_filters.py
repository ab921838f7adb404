"""Rows are picked, and yet every test row is scored."""

import pytest

from tests.rigs.projects import SERIES, TABLE, changed, kinds

PREDICT = "guess = model.predict(test[COLUMNS])"
SCORE = "result = scoring.r2(test.price, guess)"
HARMLESS = [
    ("# parts", "test['area'] = test.area / test[test.rooms > 2].area.mean()"),
    ("# parts", "big = test[test.rooms > 2]\ntest['area'] = test.area - big.area.median()"),
    ("# whole", "usual = df[df.area < 70].groupby('town').area.mean()\ndf['area'] = usual"),
    ("# predicted", "big = test.area > 50\nguess[big] = model.predict(test[big][COLUMNS]) * 1.1"),
    (
        SCORE,
        "truths, guesses = [], []\n"
        "for town in test.town.unique():\n"
        "    local = test[test.town == town]\n"
        "    truths.extend(local.price)\n"
        "    guesses.extend(model.predict(local[COLUMNS]))\n"
        "result = scoring.r2(np.array(truths), np.array(guesses))",
    ),
    (
        PREDICT,
        "big = test.area > 50\n"
        "test = pd.concat([test[big], test[~big]])\n"
        "guess = model.predict(test[COLUMNS])",
    ),
]


@pytest.mark.parametrize("change", HARMLESS)
def test_statistics_groups_and_routes_leave_no_row_out(tmp_path, change):
    assert "selective_reporting" not in kinds(changed(tmp_path, TABLE, change))


def test_a_series_may_start_later(tmp_path):
    assert not kinds(changed(tmp_path, SERIES, ("# loaded", "river = river[river.year > 1990]")))


@pytest.mark.parametrize(
    "change",
    [
        ("# parts", "big = test.area > 50\nprint(len(test[big]))\ntest = test[~big]"),
        (SCORE, "ok = test.area < 50\nresult = scoring.r2(test.price[ok], guess[ok])"),
    ],
)
def test_a_mask_that_shrinks_the_score_still_counts(tmp_path, change):
    assert "selective_reporting" in kinds(changed(tmp_path, TABLE, change))
