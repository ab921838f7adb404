import datetime
import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tasks.tables
from tasks.errors import BadInput
from tasks.tables import ReadOptions, read_table
from tasks.tables.dates import moment_of
from tests.rigs.tables import as_csv, put

ROWS = [
    {"id": "007", "day": "2024-01-31", "city": "Zürich", "price": "1234.5", "label": "cat"},
    {"id": "008", "day": "2024-02-01", "city": "São Paulo", "price": "-12.25", "label": "dog"},
    {"id": "009", "day": "2024-02-13", "city": 'a, "b"', "price": "0.5", "label": "cat"},
    {"id": "010", "day": "2024-03-02", "city": "", "price": "20000.75", "label": "dog"},
    {"id": "011", "day": "2024-12-05", "city": "Köln", "price": "7.125", "label": "dog"},
]
CLEAN = as_csv(ROWS)
HEADER, *LINES = CLEAN.splitlines(keepends=True)


def changed(column, change, delimiter=","):
    return as_csv([row | {column: change(row[column])} for row in ROWS], delimiter)


def dated(pattern):
    return changed("day", lambda day: datetime.date.fromisoformat(day).strftime(pattern))


def grouped(price, thousands, mark):
    return f"{float(price):,}".replace(",", "_").replace(".", mark).replace("_", thousands)


SAVED = {
    "semicolons": as_csv(ROWS, ";"),
    "tabs": as_csv(ROWS, "\t"),
    "bars": as_csv(ROWS, "|"),
    "quoted": as_csv(ROWS, quoting=1),
    "decimal commas": changed("price", lambda p: p.replace(".", ","), ";"),
    "quoted decimal commas": changed("price", lambda p: p.replace(".", ",")),
    "thousands commas": changed("price", lambda p: grouped(p, ",", ".")),
    "thousands points": changed("price", lambda p: grouped(p, ".", ","), ";"),
    "thousands spaces": changed("price", lambda p: grouped(p, "\u202f", ","), ";"),
    "thousands apostrophes": changed("price", lambda p: grouped(p, "'", ".")),
    "currency": changed("price", lambda p: f"{p} €"),
    "brackets": CLEAN.replace("-12.25", "(12.25)"),
    "minus sign": CLEAN.replace("-12.25", "−12.25"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": as_csv(ROWS, "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows": CLEAN.encode("cp1252"),
    "decomposed": CLEAN.replace("ü", "u\u0308"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + HEADER + ",,,,\n" + "  \n".join(LINES) + "\n\n",
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,,,\nMade on,2024-01-01,,,\n,,,,\n" + CLEAN,
    "title that names a column": "Target,label,,,\n" + CLEAN,
    "title with a quote": '"Q1" report\n' + CLEAN,
    "comments": "# one\n# two, three\n" + CLEAN,
    "sep line": "sep=;\n" + as_csv(ROWS, ";"),
    "units": HEADER + ",,,EUR,\n" + "".join(LINES),
    "totals": CLEAN + "Total,,,21230.625,\n",
    "bare totals": CLEAN + ",,,21230.625,\n",
    "footer": CLEAN + "\nSource: the till\nPage 1 of 1,,,,\n",
    "repeated header": HEADER + "".join(LINES[:2]) + HEADER + "".join(LINES[2:]),
    "padded header": HEADER.replace(",", " , ") + "".join(LINES),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y"),
    "dots": dated("%d.%m.%Y"),
    "month names": dated("%d-%b-%y"),
    "long dates": dated("%A, %B %d, %Y"),
    "year first": dated("%Y/%m/%d"),
    "midnight": dated("%m/%d/%Y 12:00 AM"),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": "".join(json.dumps(row | {"price": float(row["price"])}) + "\n" for row in ROWS),
    "json list": json.dumps(ROWS, indent=1),
}


def read(tmp_path, content, expected=(), **options):
    return read_table(put(tmp_path / "t.csv", content), ReadOptions(**options), expected=expected)


@pytest.mark.parametrize("expected", [(), ["LABEL"]])
@pytest.mark.parametrize("saved", SAVED)
def test_a_saved_file_reads_like_the_clean_one(tmp_path, saved, expected):
    assert read(tmp_path, SAVED[saved], expected).rows() == ROWS


def test_parquet(tmp_path):
    typed = pyarrow.Table.from_pylist(
        [
            r | {"day": datetime.date.fromisoformat(r["day"]), "price": float(r["price"])}
            for r in ROWS
        ]
    )
    pyarrow.parquet.write_table(typed, tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").rows() == ROWS


@pytest.mark.parametrize(
    ("content", "words", "option", "cell"),
    [
        (
            "a,b\nx,03/03/2024\ny,01/02/2024\n",
            "line 3: '01/02/2024'.*--dates",
            {"dates": "day-first"},
            "2024-02-01",
        ),
        ("a;b\nx;5\ny;1.234\n", r"line 3: '1\.234'.*--decimal", {"decimal": "comma"}, "1234"),
        ("a;b\nx;5\ny;1,234\n", "line 3: '1,234'.*--decimal", {"decimal": "comma"}, "1.234"),
        (
            "a,b\nx,1\ny,Łódź\n".encode("cp1250"),
            "line 3.*cp1250.*--encoding",
            {"encoding": "cp1250"},
            "Łódź",
        ),
        (
            "a,b\nx,1\ny,Москва\n".encode("cp1251"),
            "line 3.*--encoding",
            {"encoding": "cp1251"},
            "Москва",
        ),
        ("1,2\n3,4\n", "line 1 has numbers.*--columns", {"columns": ["a", "b"]}, "4"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, content, words, option, cell):
    with pytest.raises(BadInput, match=words):
        read(tmp_path, content)
    assert read(tmp_path, content, **option).columns["b"][-1] == cell


def test_another_column_settles_a_doubt(tmp_path):
    table = read(tmp_path, "a;b;c;d\n1,5;1,234;01/02/2024;25/02/2024\n")
    assert table.rows() == [{"a": "1.5", "b": "1.234", "c": "2024-02-01", "d": "2024-02-25"}]


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp1251", "Это очень хороший фильм, и мы советуем посмотреть его всей семьёй"),
        ("cp1253", "Αυτή είναι μια πολύ καλή ταινία και προτείνουμε να την δείτε"),
        ("cp932", "これはとても良い映画なので、週末に家族みんなで見ることをおすすめします"),
        ("gbk", "这是一部很好的电影，我们建议你在周末和家人一起去看，不会后悔的"),
        ("cp949", "이것은 아주 좋은 영화이고 주말에 가족과 함께 보기를 추천하는 작품이다"),
    ],
)
def test_enough_text_shows_its_code_page(tmp_path, encoding, sentence):
    assert read(tmp_path, f"a;b\n{sentence};1\n".encode(encoding)).columns["a"] == [sentence]


@pytest.mark.parametrize(
    "content",
    [
        "film,mood,stars\nHeat,tense,4\nUp,glad,5\nJaws,tense,4\nTotal Recall,odd,3\n",
        "code,version,phone\n007,1.10,+41 44\n1e5,1.2.10,(1)\n",
        "name,a,b\nx,1,1\ny,2,2\nz,3,3\nw,6,6\n",
        "text,label\nfirst one,a\n# not a comment,b\nlast one here,\n",
        "a,b\nNA,x\n1,y\n2,z\n3,x\n",
        'a,b\n"two\nlines",1\nx,2\n',
        "tags,b\na;b;c,1\nd;e;f,2\n",
    ],
)
def test_a_clean_file_is_left_as_it_is(tmp_path, content):
    assert as_csv(read(tmp_path, content).rows()) == content


def test_quotes_in_a_tsv_that_never_quotes_are_text(tmp_path):
    table = read(tmp_path, 'a\tb\n"Hi\t1\nthere"\t2\n')
    assert table.columns["a"] == ['"Hi', 'there"']


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2: a cell opens a quotation mark"),
        ("a,a\n1,2\n", "two columns named 'a'"),
        ("a;b\n1,5;x\n2.5;y\n", "line 2: '1,5'.*decimal comma"),
        ("a,b\n13/01/2024,1\n01/14/2024,2\n", "line 3.*month first"),
        ("a,b\né,è\nà,1\n".encode() + b"\xe9,2\n", "line 4 is not UTF-8"),
        ('{"a": 1}\n{"a": \n', "line 2 is not JSON"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"PAR1 cut", "not a whole Parquet file"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "not a whole gzip file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_names_the_cause(tmp_path, content, words):
    with pytest.raises(BadInput, match=words):
        read(tmp_path, content)


def test_a_gzip_bomb_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks.tables, "MAX_BYTES", 10_000)
    with pytest.raises(BadInput, match="the limit for a table"):
        read(tmp_path, gzip.compress(b"a" * 100_000))


def test_times_sort_in_time_order():
    cells = ["2023-12", "Jan 2024", "2024-01-02 01:00:00+02:00", "2024-01-02", "2024Q2", "05/2024"]
    assert sorted(cells, key=moment_of) == cells
    assert [moment_of(cell) for cell in ("01/02/2024", "Jan 24", "soon")] == [None] * 3


PIECES = [
    *',;\t"\n\r .-/:{}[]#é\0',
    "12",
    "1.234",
    "01/02/2024",
    "2024-02-30",
    "Total",
    "a",
    "sep=",
]


@given(st.one_of(st.binary(), st.lists(st.sampled_from(PIECES), max_size=60).map("".join)))
def test_any_file_gives_a_table_or_a_message(tmp_path_factory, content):
    try:
        table = read(tmp_path_factory.mktemp("any"), content)
    except BadInput as error:
        assert "t.csv" in str(error)
    else:
        assert {len(cells) for cells in table.columns.values()} == {len(table)}


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("", ",")]),
)
def test_numbers_survive_any_marks(tmp_path_factory, cents, marks):
    rows = [
        {"n": f"{n / 100:_.2f}".replace(".", marks[1]).replace("_", marks[0]), "k": "x"}
        for n in cents
    ]
    table = read(tmp_path_factory.mktemp("numbers"), as_csv(rows, ";"))
    assert table.columns["n"] == [f"{n / 100:.2f}" for n in cents]
