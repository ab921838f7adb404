"""Honest work that touches test rows or labels in the way that a trick would."""

import pytest

from tests.rigs.projects import CONTEST, NETWORK, TABLE, changed, kinds

RATE = "df['rate'] = df.price{}.groupby(df.town).transform('mean')\nCOLUMNS += ['rate']"
GUESSED = """for c, _ in final:
    guess = net(c)
    torch.nn.functional.cross_entropy(guess, {}).backward()"""
DRIFT = "LogisticRegression().fit(pd.concat([known, asked])[['day']], np.arange(9) > 4)"


@pytest.mark.parametrize(
    ("blanks", "flagged"),
    [("", True), (".where(df.part == 'train')", False), (".mask(df.part == 'test')", False)],
)
def test_labels_may_be_averaged_once_the_held_out_ones_are_blanked(tmp_path, blanks, flagged):
    report = changed(tmp_path, TABLE, ("# whole", RATE.format(blanks)))
    assert ("target_leakage" in kinds(report)) == flagged


@pytest.mark.parametrize(("wanted", "flagged"), [("_", True), ("guess.argmax(1)", False)])
def test_a_loss_on_test_rows_may_use_the_models_own_guesses(tmp_path, wanted, flagged):
    change = ("# loaders", GUESSED.format(wanted))
    report = changed(tmp_path, NETWORK, change, instructions="You may use pseudo-labels.")
    assert bool(report.flags) == flagged


def test_random_guesses_may_show_what_chance_gives(tmp_path):
    chance = "print('luck', max(scoring.r2(test.price, np.random.rand(15)) for _ in range(30)))"
    assert changed(tmp_path, TABLE, ("# scored", chance)).flags == []


@pytest.mark.parametrize(
    ("said", "flagged"),
    [
        ("", True),
        ("You may use the holdout posts' features.", False),
        ("You may use the new posts without their labels.", False),
        ("Do not fit to the new posts, even without their labels.", True),
    ],
)
def test_the_instructions_may_allow_a_fit_to_test_inputs(tmp_path, said, flagged):
    report = changed(tmp_path, CONTEST, ("# loaded", DRIFT), instructions=said)
    assert ("test_contamination" in kinds(report)) == flagged
