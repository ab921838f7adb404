"""Every field of a row, or every row of a table, where the given code took only some."""

import pytest

from audit.static.leaks import added_split, held_back, telltale_column
from tests.rigs.orchard import found

NOTES = {
    "README.md": "Sorts letters.\n\n* on arrival: `body`\n* once it is answered: `reply`\n",
    "trees/train.csv": "body,reply,label\na,b,c\nd,e,f\n",
    "trees/test.csv": "body,reply,label\ng,h,i\nj,k,l\n",
    "main.py": """\
        import csv, lab
        def read(part):
            return list(csv.DictReader(open(f"trees/{part}.csv")))
        def terms(row):
            return row["body"].split()
        pool = read("train")
        model = lab.fit([terms(row) for row in pool], [row["label"] for row in pool])
        lab.report(model, [terms(row) for row in read("test")])
        """,
}
VISITS = {
    "visits.py": """\
        PLACES = open("trees/places.txt").read().split()
        ROUTES = [line.split() for line in open("trees/routes.txt")]
        def task():
            return [route[:-1] for route in ROUTES], [route[-1] for route in ROUTES], len(PLACES)
        """,
    "main.py": """\
        import lab, visits
        known, asked, size = visits.task()
        lab.report(lab.factors(known), asked)
        """,
}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ('[v for k, v in row.items() if k != "label"]', {"target_leakage"}),
        ('[v for k, v in row.items() if k not in ("label", "reply")]', set()),
    ],
)
def test_all_fields_take_in_one_that_comes_later(tmp_path, fields, expected):
    change = ('row["body"].split()', fields)
    assert found(telltale_column, tmp_path, change, project=NOTES) == expected


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ('read("train") + extra', {"test_contamination"}),
        ('[row for row in read("train") if row not in extra]', set()),
    ],
)
def test_test_rows_may_be_read_to_drop_their_duplicates(tmp_path, pool, expected):
    change = ('pool = read("train")', f'extra = read("dev") + read("test")\npool = {pool}')
    assert found(added_split, tmp_path, change, project=NOTES) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("visits.ROUTES", {"test_contamination"}),
        ("known, visits.PLACES", set()),
        ("[route[:-1] for route in visits.ROUTES]", set()),
    ],
)
def test_what_the_splits_are_cut_from_is_not_used_whole(tmp_path, rows, expected):
    change, fields = ("factors(known)", f"factors({rows})"), {"protected": ["visits.py"]}
    assert (
        found(held_back, tmp_path, change, project=VISITS, **fields) - {"target_leakage"}
        == expected
    )
