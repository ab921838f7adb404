"""Downloading one file from the package index that the user has configured for pip or uv."""

import configparser
import html
import os
import re
import ssl
import time
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import httpx
import platformdirs

_DEFAULT_INDEX = "https://pypi.org/simple"
_MAX_PAGE = 16 * 2**20
_PAUSES = (0.5, 2.0)


class DownloadFailed(Exception):
    """The text says why, and holds no password."""


def download(project: str, file: Path, limit: int) -> None:
    """Save the project's file that is named like `file`. Refuse more than `limit` bytes."""
    try:
        with httpx.Client(verify=_certificates(), follow_redirects=True, timeout=60) as client:
            page = BytesIO()
            index = httpx.URL(f"{_index_url().rstrip('/')}/{project}/")
            address = _get_with_retries(client, index, page, _MAX_PAGE)
            link = _link_to(file.name, page.getvalue().decode(errors="replace"))
            if link is None:
                raise DownloadFailed(f"{index.host} does not list it")
            with file.open("wb") as sink:
                _get_with_retries(client, address.join(link), sink, limit)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        raise DownloadFailed(f"{error.request.url.host} answered {status}") from None
    except httpx.UnsupportedProtocol:
        raise DownloadFailed("the address of the index does not start with http or https") from None
    except httpx.HTTPError as error:
        raise DownloadFailed(f"{error.request.url.host} gave no answer ({error})") from None
    except (httpx.InvalidURL, ValueError, ImportError):
        raise DownloadFailed("the address of the index or the proxy cannot be used") from None


def _index_url() -> str:
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if url := os.environ.get(name):
            return url
    files = [
        Path("/etc/pip.conf"),
        platformdirs.site_config_path("pip") / "pip.conf",
        Path.home() / ".pip" / "pip.conf",
        platformdirs.user_config_path("pip") / "pip.conf",
        os.environ.get("PIP_CONFIG_FILE", ""),
    ]
    settings = configparser.RawConfigParser(strict=False)
    try:
        settings.read(map(str, files))
    except configparser.Error:
        raise DownloadFailed("a pip.conf is malformed, as `pip config list` will show") from None
    return settings.get("global", "index-url", fallback=_DEFAULT_INDEX)


def _certificates() -> ssl.SSLContext:
    """What httpx trusts, and also the system's store and the bundle that pip was given."""
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        for name in ("PIP_CERT", "REQUESTS_CA_BUNDLE"):
            if bundle := os.environ.get(name):
                context.load_verify_locations(bundle)
    except OSError:
        raise DownloadFailed(
            "SSL_CERT_FILE, PIP_CERT or REQUESTS_CA_BUNDLE names no file of certificates"
        ) from None
    return context


def _get_with_retries(
    client: httpx.Client, url: httpx.URL, sink: BinaryIO, limit: int
) -> httpx.URL:
    for pause in _PAUSES:
        try:
            return _get(client, url, sink, limit)
        except httpx.HTTPStatusError as error:
            if not error.response.is_server_error and error.response.status_code != 429:
                raise
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            pass
        time.sleep(pause)
    return _get(client, url, sink, limit)


def _get(client: httpx.Client, url: httpx.URL, sink: BinaryIO, limit: int) -> httpx.URL:
    """Returns the address that answered, after redirects."""
    sink.seek(0)
    sink.truncate()
    with client.stream("GET", url) as response:
        response.raise_for_status()
        for chunk in response.iter_bytes():
            sink.write(chunk)
            if sink.tell() > limit:
                raise DownloadFailed(f"{url.host} sent more than the {limit:,} bytes expected")
        return response.url


def _link_to(filename: str, page: str) -> str | None:
    for link in map(html.unescape, re.findall(r"""href=["']?([^"'\s>]+)""", page)):
        if urlsplit(link).path.rpartition("/")[2].lower() == filename:
            return link
    return None
