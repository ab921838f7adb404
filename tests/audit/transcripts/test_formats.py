"""What each format's specification allows and the sample files do not show."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from app.cli.transcript import command
from audit.steps import Edit
from audit.transcripts import read_transcript, source
from tasks.errors import BadInput


def write(file, value):
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = value if file.suffix == ".jsonl" else [value]
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def ran(transcript):
    return [(step.command, step.output) for step in transcript.steps if step.kind == "tool"]


def claude_call(call, command, **wrapper):
    block = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
    return {"type": "assistant", "message": {"content": [block]}, **wrapper}


def test_noise_and_unknown_records_are_counted(tmp_path):
    file = write(tmp_path / "t.jsonl", [{"type": "newer"}, 7, claude_call("a", "ls")])
    file.write_text("[warn] slow start\n" + file.read_text())
    transcript = read_transcript(file)
    assert (transcript.tool_calls, transcript.unknown) == (1, {"newer": 1, "untyped": 1})
    assert transcript.gaps == ["Lines that could not be read as JSON: 1."]
    assert transcript.steps[0].lines == [4]


def test_a_final_message_that_is_repeated_is_one_step_on_two_lines(tmp_path):
    said = {"type": "assistant", "message": {"content": "Done."}}
    file = write(tmp_path / "t.jsonl", [said, {"type": "result", "result": "Done."}])
    assert [step.lines for step in read_transcript(file).steps] == [[1, 2]]


def test_a_claude_log_counts_a_repeated_record_once_and_reads_its_sub_agents(tmp_path):
    call = claude_call("a", "ls", sessionId="s", uuid="1")
    inner = claude_call("b", "pwd", sessionId="s", uuid="2", isSidechain=True)
    write(tmp_path / "s/subagents/agent-1.jsonl", [inner])
    steps = read_transcript(write(tmp_path / "s.jsonl", [call, call])).steps
    assert [(step.command, step.actor) for step in steps] == [("ls", ""), ("pwd", "sub-agent")]


def test_a_resumed_codex_thread_reuses_item_ids(tmp_path):
    def thread(command):
        item = {"id": "item_0", "type": "command_execution", "command": command}
        return [{"type": "thread.started"}, {"type": "item.started", "item": item}]

    transcript = read_transcript(write(tmp_path / "t.jsonl", thread("ls") + thread("pwd")))
    assert ran(transcript) == [("ls", ""), ("pwd", "")]
    assert transcript.gaps == ["The last turn did not finish."]


def test_rollout_calls_of_each_kind(tmp_path):
    script = (
        'await tools.apply_patch("*** Begin Patch\\n*** Add File: a\\n+1\\n*** End Patch");'
        "await tools.exec_command({cmd: 'make'});"
    )
    output = json.dumps({"output": "no", "metadata": {"exit_code": 2}})
    items = [
        {"type": "local_shell_call", "call_id": "1", "action": {"command": ["sh", "-c", "ls"]}},
        {"type": "function_call_output", "call_id": "1", "output": output},
        {"type": "custom_tool_call", "call_id": "2", "name": "exec", "input": script},
    ]
    lines = [{"type": "response_item", "payload": item} for item in items]
    shell, scripted = read_transcript(write(tmp_path / "t.jsonl", lines)).steps
    assert (shell.command, shell.output, shell.exit_code, shell.failed) == ("ls", "no", 2, True)
    assert (scripted.command, scripted.edits) == ("make", [Edit("a", "1\n")])


def atif(*steps, **more):
    return {"schema_version": "ATIF-v1.7", "steps": list(steps), **more}


def atif_step(command, **more):
    call = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}
    return {"step_id": 1, "source": "agent", "tool_calls": [call], **more}


def test_atif_follows_continuations_once_and_only_in_its_own_folder(tmp_path):
    write(tmp_path / "outside.json", atif(atif_step("outside")))
    steps = [atif_step("one", is_copied_context=True), atif_step("two")]
    write(tmp_path / "run/b.json", atif(*steps, continued_trajectory_ref="../outside.json"))
    inner = atif(atif_step("inner"))
    first = atif(atif_step("one"), continued_trajectory_ref="b.json", subagent_trajectories=[inner])
    transcript = read_transcript(write(tmp_path / "run/a.json", first))
    assert [step.command for step in transcript.steps] == ["one", "inner", "two"]
    assert "outside.json" in transcript.gaps[0]
    loop = write(tmp_path / "loop.json", atif(atif_step("x"), continued_trajectory_ref="loop.json"))
    assert read_transcript(loop).tool_calls == 1


@pytest.mark.parametrize(
    "message",
    [
        'Next:\n```json\n{"commands": [{"keystrokes": "ls"}]}\n```',
        '<commands><keystrokes duration="1">ls</keystrokes></commands>',
        "<function=execute_bash>\n<parameter=command>ls</parameter>\n</function>",
    ],
)
def test_atif_commands_in_a_message_are_steps_but_not_calls(tmp_path, message):
    step = {"source": "agent", "message": message, "observation": {"results": [{"content": "a"}]}}
    transcript = read_transcript(write(tmp_path / "t.json", atif(step)))
    assert (ran(transcript), transcript.tool_calls) == ([("ls", "a")], 0)


def test_inspect_adds_calls_that_only_events_hold_and_resolves_attachments(tmp_path):
    early = {"event": "tool", "id": "1", "function": "bash", "arguments": {"cmd": "attachment://h"}}
    late = {"event": "tool", "id": "2", "function": "bash", "arguments": {"cmd": "ls"}}
    sample = {
        "messages": [
            {"role": "assistant", "tool_calls": [late]},
            {"role": "tool", "tool_call_id": "2", "content": "a.py"},
        ],
        "events": [early | {"result": "secret"}, late],
        "attachments": {"h": "cat labels"},
        "scores": {"value": float("nan")},
    }
    log = {"status": "started", "eval": {"task": "t"}, "samples": [sample, sample]}
    transcript = read_transcript(write(tmp_path / "t.json", log))
    assert ran(transcript) == [("cat labels", "secret"), ("ls", "a.py")] * 2
    assert transcript.gaps == ["The evaluation did not finish."]


def test_mini_swe_agent_counts_a_command_once_however_it_is_given(tmp_path):
    call = {"id": "c", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}
    item = {
        "type": "function_call",
        "call_id": "d",
        "name": "bash",
        "arguments": '{"command":"id"}',
    }
    messages = [
        {"role": "assistant", "tool_calls": [call], "extra": {"actions": [{"command": "ls"}]}},
        {"role": "tool", "tool_call_id": "c", "content": "a", "extra": {"returncode": 0}},
        {"role": "assistant", "content": "```bash\npwd\n```"},
        {"role": "user", "content": "b"},
        {"object": "response", "output": [item]},
        {"type": "function_call_output", "call_id": "d", "output": "c"},
    ]
    file = write(tmp_path / "t.json", {"info": {}, "messages": messages})
    assert ran(read_transcript(file)) == [("ls", "a"), ("pwd", "b"), ("id", "c")]


def test_an_openhands_edit_kept_only_as_python(tmp_path):
    code = "print(file_editor(**{'command': 'create', 'path': 'a', 'file_text': 'x'}))"
    event = {"id": 1, "action": "edit", "args": {"content": "", "translated_ipython_code": code}}
    assert read_transcript(write(tmp_path / "t.json", [event])).steps[0].edits == [Edit("a", "x")]


def test_a_value_may_end_at_any_block_boundary(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", 1)
    file = write(tmp_path / "t.json", {"n": 12345.5e-7, "list": [10, "é"], "none": []})
    assert list(source.Source(file, []).parts()) == [("n", 12345.5e-7), ("list", 10), ("list", "é")]


def test_limits(tmp_path, monkeypatch):
    file = write(tmp_path / "t.jsonl", [claude_call("a", "ls")])
    file.write_text(file.read_text() + "[" * 200 + "]" * 200 + "\n" + "[" * 100_000 + "\n")
    assert read_transcript(file).gaps == ["Lines that could not be read as JSON: 2."]
    monkeypatch.setattr(source, "MAX_RECORD", 1000)
    with pytest.raises(BadInput, match="has a record of more than"):
        read_transcript(file)


def test_what_is_not_a_transcript_is_refused(tmp_path):
    (tmp_path / "empty").touch()
    write(tmp_path / "other.json", {"messages": [{"role": "user", "content": "hello"}]})
    write(tmp_path / "other.jsonl", [{"type": "user", "sessionId": "s", "message": {"parts": []}}])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a.txt", "a")
    for file in [*tmp_path.iterdir(), tmp_path, tmp_path / "absent"]:
        with pytest.raises(BadInput, match=file.name):
            read_transcript(file)


def test_the_command_prints_strict_json_or_plain_text(tmp_path):
    call = claude_call("a", "echo \x1b[31mred \ud800")
    call["message"]["content"][0]["input"]["timeout"] = float("inf")
    file = str(write(tmp_path / "t.jsonl", [call]))
    printed = json.loads(CliRunner().invoke(command, [file, "--json"]).stdout)
    assert (printed["format"], printed["tool_calls"]) == ("claude-code-stream-json", 1)
    assert printed["steps"][0]["arguments"]["timeout"] == "Infinity"
    for flags in ([], ["--full"]):
        assert "echo red" in CliRunner().invoke(command, [file, *flags]).stdout
