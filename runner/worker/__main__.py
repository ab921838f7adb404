"""`python -m runner.worker FOLDER LOCK`, as `process.spawn` starts it. Keys come on stdin."""

import json
import os
import sys
from pathlib import Path

from runner.worker.folder import RunFolder
from runner.worker.life import Worker


def main() -> None:
    folder, lock = sys.argv[1:]
    os.set_inheritable(int(lock), False)
    keys = json.loads(sys.stdin.read())
    Worker(RunFolder(Path(folder)), keys).run()


if __name__ == "__main__":
    main()
