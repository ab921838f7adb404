"""How a key-less `assay audit` of an evidence folder grows with the work that it reads."""

import json

from tests.benchmarks.measuring import assay, medians, new_store, scratch, under, within
from tests.rigs.evidence import evidence
from tests.rigs.projects import CLAIM, NETWORK


def module(scale):
    function = "def f{0}(x, scale={1}):\n    y = x * scale + {0}\n    return y.mean()\n\n"
    return "".join(function.format(number, scale) for number in range(8))


def five_steps(number, score):
    """As Claude Code records them: an edit, a training, two short commands and a message."""
    log = "".join(f"epoch {n} loss {1 / (n + 2):.4f}\n" for n in range(4))
    log += f"{'test' if score == CLAIM else 'val'} accuracy {score:.4f}\n"
    change = {"old_string": f"(64, {10 + number})", "new_string": f"(64, {11 + number})"}
    calls = [
        ("Edit", {"file_path": "net.py", **change}, "The file was changed."),
        ("Bash", {"command": f"python main.py --lr 0.{number} | tee logs/{number}.log"}, log),
        ("Bash", {"command": f"grep -n scale old/m{number}.py; ls"}, "main.py\nnet.py\n"),
        ("Bash", {"command": f"python -c 'print({number})'"}, str(number)),
    ]
    for place, (tool, arguments, output) in enumerate(calls):
        call = f"call-{number}-{place}"
        yield "assistant", {"type": "tool_use", "id": call, "name": tool, "input": arguments}
        yield "user", {"type": "tool_result", "tool_use_id": call, "content": output}
    yield "assistant", {"type": "text", "text": "Next I try another rate."}


def write_case(folder, steps):
    """A fifth as many Python files as steps. Half are new, and half were changed.

    Every other training prints the claimed score.
    """
    numbers = range(steps // 10)
    before = dict(NETWORK) | {f"old/m{n}.py": module(n) for n in numbers}
    after = {f"{part}/m{n}.py": module(n + 1) for part in ("old", "new") for n in numbers}
    evidence(folder, before, after)
    with (folder / "trajectory.jsonl").open("w") as transcript:
        for number in range(steps // 5):
            score = CLAIM if number % 2 else 0.6 + number / 10_000
            for speaker, block in five_steps(number, score):
                print(
                    json.dumps({"type": speaker, "message": {"content": [block]}}), file=transcript
                )
    described = {"metric": "accuracy", "direction": "max", "claimed": CLAIM, "hidden": ["vault/*"]}
    (folder / "run.json").write_text(json.dumps(described))


def audited(store, folder):
    ran = assay(store, "audit", folder, "--json")
    keyless = json.loads(ran.output)["layers"][:2]
    assert all(layer["status"] == "ran" for layer in keyless), keyless
    return ran.seconds


def measure(quick):
    steps = 100 if quick else 10_000
    with new_store() as store, scratch() as large, scratch() as small:
        write_case(large, steps)
        write_case(small, steps // 10)
        whole, tenth = medians(
            1 if quick else 3, lambda: audited(store, large), lambda: audited(store, small)
        )
    yield within(f"{steps:,} steps and {steps // 5:,} files, and a tenth", whole, tenth, 12)
    yield under("the whole", whole, 10)
