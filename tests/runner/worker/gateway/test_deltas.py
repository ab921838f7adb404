from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from runner.worker.gateway import sse
from runner.worker.gateway.deltas import Deltas, decode

BODIES = st.fixed_dictionaries(
    {"messages": st.lists(st.integers(0, 5), max_size=12) | st.just("text")},
    optional={"system": st.integers(0, 2), "tools": st.lists(st.integers(0, 2), max_size=2)},
)


@given(st.lists(BODIES, max_size=8))
def test_every_request_can_be_rebuilt(bodies):
    deltas = Deltas()
    stored = [deltas.encode("/path", body, "messages") for body in bodies]
    assert [decode(stored, request.number) for request in stored] == bodies


def test_a_request_costs_the_same_however_long_its_conversation():
    """Three conversations take turns. Each has a clock at its start and a mark that moves."""
    deltas, sizes = Deltas(), []
    histories = [[], [], []]
    for turn in range(600):
        history = histories[turn % 3]
        history += [{"assistant": f"step {turn:04} " * 20}, {"user": "Go on."}]
        messages = [{"clock": f"{turn:04}"}, *history[:-1], {**history[-1], "cache": True}]
        body = {"system": "Long instructions. " * 500, "messages": messages}
        sizes.append(len(deltas.encode("/path", body, "messages").model_dump_json()))
    assert max(sizes[500:]) <= max(sizes[10:50]) + 20 < 700


@given(st.lists(st.integers(0, 40), max_size=8))
def test_events_survive_being_cut_anywhere(cuts):
    events = [b"event: a\r\ndata: \xc3\xa9\r\n\r\n", b": idle\n\n", b"data: 1\ndata: 2\n\n"]
    whole, edges = b"".join(events), [0, *sorted(cuts), None]
    chunks = [whole[start:stop] for start, stop in pairwise(edges)]
    assert [sse.data(event) for event in sse.split(chunks)] == ["é", "", "1\n2"]


def test_a_flood_of_requests_cannot_fill_the_disk():
    deltas = Deltas(room=25_000)
    stored = [deltas.encode("/path", {"messages": [c * 10_000]}, "messages") for c in "abc"]
    assert decode(stored, 2) == {"messages": ["b" * 10_000]}
    assert decode(stored, 3) == {"messages": ["[10,020 bytes not recorded]"]}
