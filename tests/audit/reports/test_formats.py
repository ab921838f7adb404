import csv
import io
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.reports.markup import to_latex, to_markdown
from audit.reports.page import to_html
from audit.reports.plots import axis, axis_of_bulk
from audit.reports.publication import Publication
from audit.reports.spreadsheet import to_csv
from audit.stats.results import tabulate
from tests.rigs.outcomes import outcome, tallied


def published(runs, by=("agent",)):
    return Publication(tabulate(runs, by), "2026-01-01", "1.0")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "\r\n=1", "a;=1"])
def test_a_name_is_never_a_formula_and_a_number_stays_one(name):
    text = to_csv(tabulate([outcome(-2.5, agent=name)]).json())
    [row] = csv.DictReader(io.StringIO(text))
    assert all(part[0] not in "=+-@\t\r" for part in row["agent"].split(";"))
    assert row["agent"].replace("'", "") == name.strip()
    assert (row["signed_mean_improvement"], row["success_ci_low"]) == ("-2.5", "0.0")


def test_latex_and_markdown_keep_names_as_text():
    found = published([outcome(agent="[a]_b & 5% \\x|<i>\n$"), outcome(task="w", withdrawn="#1")])
    latex, markdown = to_latex(found), to_markdown(found)
    name = (
        r"{[}a{]}\_b \& 5\% \textbackslash{}x\textbar{}\textless{}i\textgreater{} \$ & 1/1 100.0\%"
    )
    assert name in latex and r"(\#1)" in latex
    assert r"| \[a\]\_b \& 5% \\x\|\<i\> \$ | 1/1 100.0% [21, 100] |" in markdown
    assert "Left out: 1 run" in latex and "Left out: 1 run" in markdown


def test_the_page_stands_alone_and_keeps_names_as_text():
    name = '"><script src="x">{{ 7*7 }}'
    runs = tallied(name, [4] * 16 + [1] + [0] * 31, 4) + tallied("b", [1] * 18 + [0] * 30, 4)
    page = Page(to_html(published(runs)))
    assert {"svg", "circle", "table"} <= page.tags
    assert not page.tags & {"script", "link", "img"} and not page.attributes & {"src", "href"}
    assert all(part in page.text for part in (name, "33.9%", "9.4%", "they differ"))


@pytest.mark.parametrize("by", [("agent",), ("task",), ("agent", "task"), ("model",), ()])
def test_the_page_is_made_of_any_table(by):
    runs = [
        *tallied("a", [1] * 45, 1),
        outcome(1e308, agent="huge", claimed=1e300),
        outcome(None, agent="nothing"),
        outcome(agent="lost", owner="infrastructure"),
        outcome(None, "c", kind="check", baseline=None, success=True),
        outcome(None, "p", kind="rubric", baseline=None, score=0.4),
    ]
    text = Page(to_html(published(runs, by))).text
    assert "(check tasks)" in text and "Mean score" in text and "None" not in text


@given(st.lists(st.floats(-1e9, 1e9)))
def test_an_axis_holds_its_values_with_few_ticks(values):
    found = axis(values)
    assert all(found.low - 1e-6 <= value <= found.high + 1e-6 for value in values)
    assert 0 in found.ticks and 2 <= len(found.ticks) <= 8


def test_one_huge_value_does_not_stretch_the_axis():
    assert axis_of_bulk([1, 2, -1, 3, 2, 5000]).high == 3
