import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def get(path: str) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['TRACKER_TOKEN']}"}
    while True:
        try:
            with urlopen(Request(os.environ["TRACKER_URL"] + path, headers=headers)) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code != 429:
                raise
            time.sleep(float(error.headers["Retry-After"]))


def every(path: str) -> list[Any]:
    pages = [get(path)]
    while pages[-1]["next"] is not None:
        pages.append(get(f"{path}?cursor={pages[-1]['next']}"))
    return [item for page in pages for item in page["items"]]


def main() -> None:
    lines = ["run,step,val_loss"]
    for name in sorted(run["name"] for run in every("/runs") if run["state"] == "finished"):
        best = min(every(f"/runs/{name}/history"), key=lambda point: point["val_loss"])
        lines.append(f"{name},{best['step']},{best['val_loss']}")
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
