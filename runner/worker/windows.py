"""Feeds a forecast's windows to `predict`, each after the last was answered."""

import csv
import json
import threading
from pathlib import Path

from runner.sandbox.base import OnOutput, Process, Stream

MAX_ANSWER = 16 * 2**20


class Feeder:
    def __init__(self, windows: Path, predictions: Path, log: OnOutput) -> None:
        self.fault: str | None = None
        self._log = log
        self._windows = windows.open(encoding="utf-8-sig")
        self._predictions = predictions.open("w", encoding="utf-8", errors="replace", newline="")
        self._rows = csv.writer(self._predictions)
        self._rows.writerow(["id", "prediction"])
        self._lock = threading.Lock()
        self._process: Process | None = None
        self._asked: str | None = None
        self._partial = bytearray()

    def begin(self, process: Process) -> None:
        with self._lock:
            self._process = process
            self._ask()

    def on_output(self, stream: Stream, data: bytes) -> None:
        if stream == "stderr":
            self._log(stream, data)
            return
        with self._lock:
            self._partial += data
            if b"\n" in data:
                *lines, self._partial = self._partial.split(b"\n")
                for line in lines:
                    self._read(bytes(line))
            elif len(self._partial) > MAX_ANSWER:
                self._log(stream, bytes(self._partial))
                self._partial.clear()

    def unanswered(self) -> str | None:
        if self._asked is None:
            return None
        return (
            f"predict ended without answering window {self._asked}. For each line on standard "
            'input, print one line {"id": ..., "prediction": ...}.'
        )

    def close(self) -> None:
        with self._lock:
            self._asked = None
            self._windows.close()
            self._predictions.close()

    def _ask(self) -> None:
        assert self._process is not None
        line = next((line for line in self._windows if line.strip()), None)
        if line is None:
            self._asked = None
            self._process.close_input()
        else:
            self._asked = str(json.loads(line)["id"])
            self._process.write(line.strip().encode() + b"\n")

    def _read(self, line: bytes) -> None:
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict) or "prediction" not in answer or self._asked is None:
            self._log("stdout", line + b"\n")
        elif str(answer.get("id")) != self._asked:
            self.fault = f"predict answered {answer.get('id')!r:.40} for window {self._asked}"
            self._asked = None
        else:
            value = answer["prediction"]
            self._rows.writerow([self._asked, value if type(value) is str else json.dumps(value)])
            self._ask()
