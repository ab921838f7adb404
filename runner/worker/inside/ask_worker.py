"""Behind the agent's `validate`, `submit` and `budget`: asks the worker, and prints its answer."""

from __future__ import annotations

import json
import socket
import sys

USAGE = """\
validate   run predict on the validation inputs in a fresh sandbox, and print the score
submit     take a snapshot of the repository; the last one is scored
budget     print what is left of the run's budget
Each takes --json."""


def main() -> int:
    address, name, *arguments = sys.argv[1:]
    if "-h" in arguments or "--help" in arguments:
        print(USAGE)
        return 0
    with socket.socket(socket.AF_UNIX) as worker:
        worker.connect(address)
        worker.sendall(name.encode() + b"\n")
        line = worker.makefile("rb").readline()
    answer = json.loads(line) if line else {"ok": False, "text": "The run has ended."}
    print(json.dumps(answer) if "--json" in arguments else answer["text"])
    return 0 if answer["ok"] else 1


if __name__ == "__main__":
    sys.exit(main())
