"""`python -m runner.worker FOLDER LOCK`, as `process.spawn` starts it. Keys come on stdin."""

import json
import os
import sys
from pathlib import Path

from runner.collector import collect_seldom


def main() -> None:
    collect_seldom()
    from runner.worker.folder import RunFolder
    from runner.worker.life import Worker

    folder, lock = sys.argv[1:]
    os.set_inheritable(int(lock), False)
    keys = json.loads(sys.stdin.read())
    Worker(RunFolder(Path(folder)), keys).run()


if __name__ == "__main__":
    main()
