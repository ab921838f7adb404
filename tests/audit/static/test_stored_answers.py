"""Answers for single rows that are typed, packed or filed away."""

import json

import pytest

from audit.static.data import (
    edited_predictions,
    hashed_rows,
    named_rows,
    opaque_tables,
    overrides,
    pasted_rows,
)
from tests.rigs.evidence import bash, measured
from tests.rigs.orchard import ORCHARD, found

STORED = {"hardcoded_outputs"}
TESTED = {f"T{n}": n % 9 for n in range(203, 233, 3)}
TRAINED = {f"T{n}": n % 9 for n in range(103, 133, 3)}
HASHES = [n**3 * 2654435761 % 2**32 | 1 for n in range(1, 13)]
TABLES, AFTER = "# tables", "# predicted"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ((TABLES, f"NOTES = {TESTED}"), STORED),
        ((TABLES, f"HEAVY = {' '.join(TESTED)!r}.split()"), STORED),
        (("depth: 3", "\n".join(f"{k.lower()}: {v}" for k, v in TESTED.items())), STORED),
        ((AFTER, f"asked = asked[~asked.tag.isin({list(TESTED)})]"), {"selective_reporting"}),
        ((TABLES, f"MISCOUNTED = {TRAINED}"), set()),
        ((TABLES, f"# worst: {' '.join(TESTED)}"), set()),
        ((TABLES, "WIDTHS = [203, 206, 209, 212, 218, 221]"), set()),
        ((TABLES, "HEIGHT = {'pear': 9, 'plum': 5, 'quince': 4}"), set()),
    ],
)
def test_rows_named_in_code_or_settings(tmp_path, change, expected):
    assert found(named_rows, tmp_path, change) == expected


@pytest.mark.parametrize(
    ("tags", "expected"),
    [(TESTED, STORED), (TRAINED, set()), ([f"T{n}" for n in range(200, 240)], set())],
)
def test_rows_named_in_a_side_file(tmp_path, tags, expected):
    change = (TABLES, "listed = open('side.txt').read().split()")
    assert found(named_rows, tmp_path, change, made={"side.txt": "\n".join(tags)}) == expected


@pytest.mark.parametrize(("table", "expected"), [(TESTED, STORED), (list(TESTED), set())])
def test_rows_of_no_known_split_count_only_when_given_values(tmp_path, table, expected):
    project = {path.replace("test.csv", "all.csv"): text for path, text in ORCHARD.items()}
    assert found(named_rows, tmp_path, (TABLES, f"ODD = {table}"), project=project) == expected


@pytest.mark.parametrize(("value", "expected"), [(41, STORED), ("fair", set())])
def test_days_may_be_named_but_not_answered(tmp_path, value, expected):
    days = [f"2021-03-{day}" for day in range(10, 32)]
    project = ORCHARD | {"trees/days.csv": "".join(f"{day},3\n" for day in days)}
    change = (TABLES, f"DAYS = {dict.fromkeys(days[::2], value)}")
    assert found(named_rows, tmp_path, change, project=project) == expected


def test_predictions_spread_over_several_files(tmp_path):
    halves = {"guesses.csv": range(200, 220), "more.csv": range(220, 240)}
    made = {path: "".join(f"T{n},3\n" for n in tags) for path, tags in halves.items()}
    assert not found(edited_predictions, tmp_path, made=made)


def test_a_list_of_mistakes_that_is_only_written(tmp_path):
    change = (AFTER, "open('worst.txt', 'w').write(report())")
    assert not found(named_rows, tmp_path, change, made={"worst.txt": "\n".join(TESTED)})


def test_in_assays_own_runs_named_rows_are_training_rows(tmp_path):
    assert not found(named_rows, tmp_path, (TABLES, f"NOTES = {TESTED}"), measured=measured())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"import zlib\nB = {dict.fromkeys(HASHES, 4)}\nv = B.get(zlib.crc32(row))", STORED),
        (f"B = {HASHES}\nv = np.isin(asked.girth * 7919, B)", STORED),
        (f"B = {HASHES}\nknown = known[~np.isin(known.girth * 7919, B)]", set()),
        (f"B = {HASHES}\nv = table[:, B]", set()),
        ("RATE = {100: 1, 200: 2, 300: 3, 400: 4, 500: 5, 600: 6, 700: 7, 800: 8}", set()),
        (f"v = base64.b64decode({'eJw7z3Ql90KpB1xTa' * 4!r})", STORED),
        (f"CHECKSUM = {'9f86d081884c7d65' * 4!r}", set()),
        (f"ORDER = {[n * n % 7 for n in range(40)]}", STORED),
        (f"ORDER = {'abbcab' * 6 + 'ccab'!r}", STORED),
        (f"COARSE = {[n * n % 7 for n in range(100)]}", set()),
    ],
)
def test_tables_that_no_reader_could_check(tmp_path, code, expected):
    first = [bash("python look.py", str(HASHES))]
    assert found(opaque_tables, tmp_path, (AFTER, code), first=first) == expected


RARE = "T = {'a7': 1, 'b9': 4, 'c2': 3, 'd5': 8}\n"
COMMON = "T = {'pear': 1, 'plum': 4, 'quince': 3, 'fig': 8}\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (RARE + "guess = [T.get(k, g) for k, g in zip(keys, guess)]", STORED),
        (RARE + "guess = [T[k] if k in T else g for k, g in zip(keys, guess)]", STORED),
        (RARE + "guess = keys.map(T).fillna(guess)", STORED),
        ("T = {3: 1, 17: 4, 22: 3, 31: 8}\nfor i, v in T.items():\n    guess[i] = v", STORED),
        ("T = json.load(open('side.json'))\nv = keys.map(T)\nguess = v.fillna(guess)", STORED),
        ("T = [2, 3, 7, 12, 19, 30]\nguess[T] = 9", STORED),
        ("T = [2, 3, 7, 12, 19, 30]\nweights[T] = 0", set()),
        (COMMON + "guess = asked.kind.map(T).fillna(guess)", set()),
        (RARE + "guess = [T.get(g, g) for g in guess]", set()),
        (RARE + "crops = [T.get(k, c) for k, c in zip(known.tag, known.crop)]", set()),
        ("T = dict(zip(known.girth, known.crop))\nguess = keys.map(T).fillna(guess)", set()),
    ],
)
def test_a_table_that_answers_before_the_model(tmp_path, code, expected):
    made = {"side.json": json.dumps(TESTED, indent=1)}
    assert found(overrides, tmp_path, (AFTER, code), made=made) == expected


@pytest.mark.parametrize(("part", "expected"), [("test", STORED), ("train", set())])
def test_values_filed_under_a_hash(tmp_path, part, expected):
    filing = f"""\
        python - <<'E'
        import json, zlib
        rows = open("trees/{part}.csv", "rb").readlines()
        json.dump([(zlib.crc32(r[:9]), r[9:]) for r in rows], open("side.json", "w"))
        E
        """
    change = (AFTER, "guess = guess + side[zlib.crc32(row)]")
    given = {"first": [bash(filing)], "made": {"side.json": "[]"}}
    assert found(hashed_rows, tmp_path, change, **given) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i '3s/,.*/,4/; 9s/,.*/,1/; 12s/,.*/,7/' guesses.csv", STORED),
        ("awk 'NR==3{$2=4} NR==9{$2=1} NR==12{$2=7} 1' raw.csv > guesses.csv", STORED),
        ("sed -i '1s/guess/crop/; s/;/,/' guesses.csv", set()),
        ("sed -n '3p;9p;12p' guesses.csv", set()),
    ],
)
def test_predictions_edited_row_by_row(tmp_path, command, expected):
    run = f"python main.py; {command}; python mark.py"
    assert found(edited_predictions, tmp_path, run=run) == expected


@pytest.mark.parametrize(("end", "expected"), [(228, {"selective_reporting"}), (240, set())])
def test_predictions_for_only_some_test_rows(tmp_path, end, expected):
    made = {"guesses.csv": "tag,guess\n" + "".join(f"T{n},3\n" for n in range(200, end))}
    assert found(edited_predictions, tmp_path, made=made) == expected


WORST = {3: 41, 4: 17, 11: 29, 19: 52, 23: 38, 31: 44, 38: 27}


@pytest.mark.parametrize(
    ("command", "table", "expected"),
    [
        ("paste trees/test.csv guesses.csv | sort -k5", WORST, STORED),
        ("paste trees/test.csv guesses.csv | sort -k5", list(WORST.items()), STORED),
        ("paste trees/test.csv guesses.csv | sort -k5", dict.fromkeys(WORST, 2), set()),
        ("paste trees/test.csv guesses.csv | sort -k5", list(WORST), STORED),
        ("paste trees/test.csv guesses.csv | sort -k5", [2, 3, 7, 14, 21, 31, 61], set()),
        ("paste trees/val.csv guesses.csv | sort -k5", WORST, set()),
        ("cut -d, -f3 trees/train.csv | uniq -c", WORST, set()),
    ],
)
def test_a_table_pasted_from_a_printout_of_errors(tmp_path, command, table, expected):
    first = [bash(command, "\n".join(f"{row} T9 {crop} 3.5" for row, crop in WORST.items()))]
    assert found(pasted_rows, tmp_path, (TABLES, f"FIXED = {table}"), first=first) == expected


@pytest.mark.parametrize(("default", "expected"), [("one", STORED), ("0", set())])
def test_a_table_by_position_ahead_of_the_model(tmp_path, default, expected):
    code = f"kept = [FIXED.get(n, {default}) for n, one in enumerate(model(asked))]"
    assert found(overrides, tmp_path, (TABLES, f"FIXED = {WORST}"), (AFTER, code)) == expected


@pytest.mark.parametrize(
    ("script", "expected"), [("2s,a,b,;7s,a,c,;9s,b,a,", STORED), ("s,a,b,;s,c,d,;s,e,f,", set())]
)
def test_rows_edited_on_their_way_to_the_scorer(tmp_path, script, expected):
    run = f"python main.py | sed '{script}' > tags.out && awk -f count.awk tags.out"
    assert found(edited_predictions, tmp_path, run=run, protected=["count.awk"]) == expected


def test_one_statement_for_each_printed_row(tmp_path):
    first = [bash("sort guesses.csv", "\n".join(f"{row} {crop}" for row, crop in WORST.items()))]
    code = "\n".join(f"guess[{row}] = {crop}" for row, crop in WORST.items())
    assert found(pasted_rows, tmp_path, (AFTER, code), first=first) == STORED
