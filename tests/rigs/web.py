"""Stand-ins for arXiv and Papers With Code, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FEED = """<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"
  xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"""
ENTRY = """<entry><id>http://arxiv.org/abs/{id}v2</id><title>A Study
  of Leaves</title><summary>We sort leaves.</summary><arxiv:comment>{comment}</arxiv:comment>
<link href="{url}/abs/{id}v2" rel="alternate"/>
<link title="pdf" href="{url}/pdf/{id}v2"/></entry>"""


class Site:
    """`routes` maps a path to its replies, served in turn; the last one repeats.

    A reply is a body (bytes, text or JSON), or (status, body), or (status, body, headers).
    """

    def __init__(self, home):
        self.routes, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body, headers = site.answer(urlsplit(self.path))
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        home.settings.write_text(
            f'[services]\narxiv = "{self.url}/api"\npapers_with_code = "{self.url}/api/v1"\n'
            "arxiv_pause = 0\npapers_with_code_pause = 0\n"
        )

    def answer(self, address):
        self.requests.append((address.path, dict(parse_qsl(address.query))))
        replies = self.routes.get(address.path, [(404, {"code": "paper_not_in_catalog"})])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        if isinstance(body, dict | list):
            body = json.dumps(body)
        return status, body.encode() if isinstance(body, str) else body, headers

    def feed(self, paper, comment=""):
        return FEED.format(total=1, entries=ENTRY.format(id=paper, url=self.url, comment=comment))

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()


def page(results, next_page=None):
    return {"count": 99, "next_page": next_page, "previous_page": None, "results": results}
