"""Lines, meters and the chart, apart from any screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from app.tui.frame.ascii import to_ascii
from app.tui.screens import attempts
from app.tui.widgets.chart import Curve, plot
from app.tui.widgets.line import fit, marked, text_of, to_strip, width_of, wrap
from app.tui.widgets.meters import interval, meter, sparkline
from audit.events import Node

PIECES = [
    "\x1b[2J",
    "\x1b]0;t\x07",
    "[bold]",
    "[/x]",
    "\n",
    "\t",
    "\r",
    "漢",
    "é",
    " ",
    "word",
    "\0",
]
outside = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join)
figures = st.floats(allow_nan=False, allow_infinity=False)


@given(outside, st.integers(1, 60))
def test_any_text_fills_its_row_exactly_and_controls_nothing(text, width):
    drawn = to_strip([(text, "bad"), text], width)
    assert sum(segment.cell_length for segment in drawn) == width
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 for c in drawn.text)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(4, 60))
def test_wrapping_loses_no_word_and_overflows_no_row(text, width):
    rows = wrap(text, width, indent=2)
    assert max(map(width_of, rows)) <= width
    assert "".join(map(text_of, rows)).replace(" ", "") == text_of(text).replace(" ", "")


def test_a_cut_is_marked():
    assert text_of(fit(["tide", ("-forecast", "dim")], 8)) == "tide-fo…"
    assert text_of("x" * 5000).endswith("… 1,000 more characters")


def test_a_match_is_picked_out_whatever_its_case():
    assert ("Loss", "match") in marked("the Loss fell", "loss")


def test_ascii_keeps_the_width():
    text = "✓ done ┏━┓ 漢字 ▁▄█ é"
    assert to_ascii(text).isascii()
    assert len(to_ascii(text)) == cell_len(text)


@pytest.mark.parametrize(("share", "drawn"), [(0, "░░░░░"), (0.62, "███░░"), (7, "█████")])
def test_meter(share, drawn):
    assert text_of(meter(share)) == drawn


def test_a_missing_reading_is_a_gap_and_not_a_zero():
    assert text_of(sparkline([0, None, 1], span=(0, 1))) == "▁ █"
    assert text_of(sparkline([None])) == ""


def test_an_interval_shows_which_side_of_zero_it_lies():
    assert interval(2, 4, 8, (0, 10), 11) == "¦ ├─●───┤  "
    assert interval(-2, 2, 4, (-2, 8), 11) == "├─¦─●─┤    "


@given(st.lists(st.tuples(st.floats(0, 1e6), figures), min_size=1), st.none() | figures)
def test_the_chart_takes_any_finite_scores(points, baseline):
    lines = plot(Curve(points, points[0], baseline), 40, 8)
    assert len(lines) == 8
    assert "◆" in "".join(map(text_of, lines))


def test_a_chain_of_thousands_of_nodes_stays_narrow():
    chain = [
        (n, 0.0, Node(node=str(n), parent=str(n - 1), action="improve", state="valid"))
        for n in range(3000)
    ]
    tree = attempts.from_nodes(chain)
    assert [attempt.name for attempt in tree] == [str(n) for n in range(3000)]
    assert max(len(attempt.branch) for attempt in tree) == 16
