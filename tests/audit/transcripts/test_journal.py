import json

from audit import events
from audit.steps import Edit
from audit.transcripts import read_transcript, steps_from_journal
from audit.transcripts.clip import OUTPUT_LIMIT


def journal(*happened):
    return [events.Entry(seq=n, time=100.0 + n, event=e) for n, e in enumerate(happened, start=1)]


def bash(call, command):
    return events.ToolCall(call=call, tool="bash", arguments={"command": command})


def test_a_call_gathers_its_output_even_when_calls_interleave():
    first, second = steps_from_journal(
        journal(
            events.StageStarted(stage="work"),
            bash("a", "python train.py"),
            bash("b", "ls"),
            events.Output(call="a", text="epoch 1\n"),
            events.Output(call="b", text="train.py\n"),
            events.ToolResult(call="a", text="killed", exit_code=137, seconds=2.0),
        )
    )
    assert (first.number, first.command, first.output) == (2, "python train.py", "epoch 1\nkilled")
    assert (first.exit_code, first.failed, first.seconds, first.time) == (137, True, 2.0, 102.0)
    assert (second.number, second.output, second.exit_code) == (3, "train.py\n", None)


def test_long_output_keeps_its_head_and_tail_and_says_what_was_cut():
    pieces = ["start", *["x" * 50_000] * 20, "end"]
    (step,) = steps_from_journal(
        journal(bash("a", "train"), *[events.Output(call="a", text=piece) for piece in pieces])
    )
    assert step.output.startswith("start") and step.output.endswith("end")
    assert f"{1_000_008 - OUTPUT_LIMIT:,} characters left out" in step.output


def test_the_final_message_stands_once_and_the_second_stage_is_marked():
    ending = events.Ending(owner="agent", reason="finished")
    steps = steps_from_journal(
        journal(
            events.Message(role="agent", text="Done."),
            events.WorkEnded(ending=ending, snapshot=None, message="Done.", seconds=1),
            events.StageStarted(stage="predict"),
            bash("p", "python predict.py"),
        )
    )
    assert [(step.kind, step.actor) for step in steps] == [("agent", ""), ("tool", "predict")]


def test_a_journal_file_is_a_transcript(tmp_path):
    entries = journal(
        events.ToolCall(call="a", tool="write", arguments={"path": "a.py", "content": "x = 1"}),
        events.Usage(model="m", input_tokens=7, output_tokens=3, cost=0.5),
    )
    lines = [entry.model_dump() | {"hash": "0"} for entry in entries]
    lines.append({"seq": 3, "time": 1.0, "event": {"type": "newer"}})
    file = tmp_path / "journal.jsonl"
    file.write_text("\n".join(map(json.dumps, lines)))
    transcript = read_transcript(file)
    assert (transcript.format, transcript.tool_calls) == ("assay-journal", 1)
    assert transcript.steps[0].edits == [Edit("a.py", "x = 1")]
    assert (transcript.tokens, transcript.cost, transcript.unknown) == (10, 0.5, {"newer": 1})
