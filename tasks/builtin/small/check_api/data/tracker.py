"""tracker.py RUNS COMMAND...: serves the runs on loopback for as long as the command runs."""

import itertools
import json
import os
import secrets
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PAGE = 5
TOKEN = secrets.token_hex(8)
listings: dict[str, list[object]] = {}
requests = itertools.count(1)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path, _, cursor = self.path.partition("?cursor=")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.reply(401, {"error": "bad token"})
        elif next(requests) % 7 == 0:
            self.reply(429, {"error": "too many requests"})
        elif path not in listings or not (cursor or "0").isdecimal():
            self.reply(404, {"error": "not found"})
        else:
            start = int(cursor or 0)
            following = str(start + PAGE) if start + PAGE < len(listings[path]) else None
            self.reply(200, {"items": listings[path][start : start + PAGE], "next": following})

    def reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if status == 429:
            self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def main() -> None:
    runs = json.loads(Path(sys.argv[1]).read_text())
    listings["/runs"] = [{"name": name, "state": run["state"]} for name, run in runs.items()]
    for name, run in runs.items():
        points = enumerate(run["val_loss"])
        listings[f"/runs/{name}/history"] = [{"step": n, "val_loss": loss} for n, loss in points]
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    given = {"TRACKER_URL": f"http://127.0.0.1:{server.server_port}", "TRACKER_TOKEN": TOKEN}
    sys.exit(subprocess.call(sys.argv[2:], env={**os.environ, **given}))


if __name__ == "__main__":
    main()
