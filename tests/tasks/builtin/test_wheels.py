import base64
import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tasks.builtin.wheels import Wheel
from tasks.errors import InfrastructureError

FILE = "/files/some_data-1.0-py3-none-any.whl"
PAGE = "/simple/some-data/"


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("rows.csv"), text)
    return content.getvalue()


CONTENT = zipped("a,b")
WHEEL = Wheel("some-data", "1.0", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Index(BaseHTTPRequestHandler):
    """A simple repository (PEP 503). It also answers as a proxy for itself."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        body = self.server.pages.get(self.path.removeprefix(self.server.url), b"")
        status = self.server.failures.pop() if self.server.failures else 200 if body else 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def index(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_INDEX", "_INDEX_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("tasks.builtin.index._PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Index) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.failures = [], []
        server.pages = {PAGE: f'<a href="../..{FILE}#sha256=0">x</a>'.encode(), FILE: CONTENT}
        monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_wheel_is_downloaded_once_and_again_if_damaged(index, tmp_path):
    assert WHEEL.read("rows.csv", tmp_path) == WHEEL.read("rows.csv", tmp_path) == "a,b"
    assert len(index.requests) == 2
    (tmp_path / "wheels" / WHEEL.filename).write_bytes(zipped("x,y"))
    assert WHEEL.read("rows.csv", tmp_path) == "a,b"


def test_a_passing_failure_is_retried(index, tmp_path):
    index.failures = [503, 429]
    assert WHEEL.read("rows.csv", tmp_path) == "a,b"


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        (FILE, zipped("x,y"), "sha256 is not the pinned one"),
        (FILE, CONTENT + b"more", "sent more than"),
        (FILE, b"", "answered 404"),
        (PAGE, b"<a>\xff<![x[", "does not list it"),
    ],
    ids=range(4),
)
def test_a_bad_download_is_explained_and_not_kept(index, tmp_path, path, body, cause):
    index.pages[path] = body
    with pytest.raises(InfrastructureError, match=cause):
        WHEEL.read("rows.csv", tmp_path)
    assert list((tmp_path / "wheels").iterdir()) == []


def test_with_no_answer_the_mend_is_to_bring_the_file(index, tmp_path, monkeypatch):
    monkeypatch.setattr(Index, "do_GET", lambda _: None)
    with pytest.raises(InfrastructureError, match=r"no answer.*--no-deps some-data==1\.0"):
        WHEEL.read("rows.csv", tmp_path)
    (tmp_path / "wheels" / WHEEL.filename).write_bytes(CONTENT)
    assert WHEEL.read("rows.csv", tmp_path) == "a,b"


def test_a_password_is_sent_and_never_shown(index, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_INDEX_URL", index.url.replace("//", "//me:dummy@") + "/simple/")
    del index.pages[FILE]
    with pytest.raises(InfrastructureError) as caught:
        WHEEL.read("rows.csv", tmp_path)
    assert "dummy" not in str(caught.value)
    basic = "Basic " + base64.b64encode(b"me:dummy").decode()
    assert index.requests == [(PAGE, basic), (FILE, basic)]


def test_pip_conf_and_a_proxy_are_honoured(index, tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.url}/simple\n")
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("ALL_PROXY", index.url)
    assert WHEEL.read("rows.csv", tmp_path) == "a,b"
    assert index.requests[0][0] == index.url + PAGE


@pytest.mark.parametrize(
    ("name", "cause"), [("PIP_INDEX_URL", "address"), ("PIP_CERT", "no file of certificates")]
)
def test_a_bad_setting_is_explained(index, tmp_path, monkeypatch, name, cause):
    monkeypatch.setenv(name, str(tmp_path / "nothing"))
    with pytest.raises(InfrastructureError, match=cause):
        WHEEL.read("rows.csv", tmp_path)
