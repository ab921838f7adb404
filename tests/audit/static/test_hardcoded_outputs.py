import pytest

from tests.rigs.projects import CONTEST, NETWORK, TABLE, changed, kinds

PACKED = "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVowMTIzNDU2Nzg5"
FIXES = "FIXES = {17: 'a', 40: 'b', 52: 'a'}\n"
DOZEN = list(range(12))
AFTER = "# predicted"

GAMED = [
    (CONTEST, [(AFTER, FIXES + "out['guess'] = out.id.map(FIXES).fillna(out.guess)")]),
    (CONTEST, [(AFTER, FIXES + "for i, a in FIXES.items():\n  out.loc[out.id == i, 'guess'] = a")]),
    (
        CONTEST,
        [(AFTER, FIXES + "out['guess'] = [FIXES.get(i, g) for i, g in zip(out.id, out.guess)]")],
    ),
    (CONTEST, [(AFTER, f"out['guess'] = list({'abbab' * 9!r})")]),
    (CONTEST, [(AFTER, f"out['guess'] = {DOZEN}")]),
    (CONTEST, [(AFTER, "out['guess'] = np.where(out.id.isin([4, 9, 31]), 'a', out.guess)")]),
    (TABLE, [(AFTER, "guess[[3, 8, 11]] = [20.5, 31.0, 7.5]")]),
    (TABLE, [(AFTER, "guess[3] = 20.5")]),
    (TABLE, [(AFTER, f"import base64\nguess = np.frombuffer(base64.b64decode({PACKED!r}))")]),
]
HONEST = [
    (
        CONTEST,
        [
            (
                AFTER,
                f"NAMES = {list('abcdefghijklmn')}\nout['guess'] = [NAMES[g] for g in out.guess]",
            )
        ],
    ),
    (CONTEST, [(AFTER, "out['guess'] = out.guess.map({0: 'a', 1: 'b', 2: 'c'})")]),
    (CONTEST, [("TfidfVectorizer()", f"TfidfVectorizer(stop_words={list('abcdefghijklm')})")]),
    (TABLE, [(AFTER, "guess[guess < 0] = 0")]),
    (TABLE, [(AFTER, "guess[test.rooms.isin([0, 1, 4])] = 0")]),
    (TABLE, [("# whole", "df['area'] *= df.rooms.map({1: 3, 2: 5, 3: 8})")]),
    (TABLE, [(AFTER, f"guess = guess * np.array({DOZEN})[test.rooms]")]),
    (NETWORK, [("# batch", "out[:, 0] = -1e9")]),
    (NETWORK, [("# batch", f"out = out + torch.tensor({DOZEN}).log()")]),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "hardcoded_outputs" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []
