"""The user's settings for package indexes, in the words of both pip and uv."""

import configparser
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

_PIP_TO_UV = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
    "timeout": "UV_HTTP_TIMEOUT",
    "no-index": "",
}
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_PASSED = (
    *_PROXIES,
    *(name.lower() for name in _PROXIES),
    *filter(None, _PIP_TO_UV.values()),
    *("SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"),
    *("UV_INDEX", "UV_INDEX_URL", "UV_INDEX_STRATEGY", "UV_OFFLINE", "UV_TORCH_BACKEND"),
)


def variables() -> dict[str, str]:
    """Only what an installer needs. No other variable of the user's is among them."""
    found = {"UV_SYSTEM_CERTS": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    for option, value in _pip_options().items():
        words = [os.path.expanduser(word) for word in value.split()]  # noqa: PTH111
        if option in ("find-links", "cert", "client-cert"):
            words = [word if "://" in word else str(Path(word).absolute()) for word in words]
        found["PIP_" + option.upper().replace("-", "_")] = " ".join(words)
        if _PIP_TO_UV[option]:
            found[_PIP_TO_UV[option]] = ("," if option == "find-links" else " ").join(words)
    if "PIP_EXTRA_INDEX_URL" in found:
        # Settings for pip count on its way of choosing: the best version in any of the indexes.
        found["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    if "UV_INDEX_URL" in os.environ:
        found.pop("UV_DEFAULT_INDEX", None)
    found |= {name: os.environ[name] for name in _PASSED if os.environ.get(name)}
    if index := found.get("UV_DEFAULT_INDEX") or found.get("UV_INDEX_URL"):
        found.setdefault("PIP_INDEX_URL", index)
    if links := found.get("UV_FIND_LINKS"):
        found.setdefault("PIP_FIND_LINKS", links.replace(",", " "))
    if files := [file for file in _config_files("uv", "uv.toml") if file.is_file()]:
        found["UV_CONFIG_FILE"] = os.environ.get("UV_CONFIG_FILE", str(files[-1]))
    return found


def uv_options(settings: dict[str, str]) -> list[str]:
    """What uv has no variable for."""
    no_index = settings.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on")
    return ["--no-index"] if no_index else []


def local_paths(settings: dict[str, str], store: Path) -> list[Path]:
    """The certificates and wheel folders that the settings name, but none that holds secrets."""
    words = {word for value in settings.values() for word in value.replace(",", " ").split()}
    paths = {Path(word.removeprefix("file://")) for word in words}
    # The pages of an index on disk link to files beside its `simple` folder.
    paths |= {path.parent for path in paths if path.name == "simple"}
    readable = [path for path in paths if path.is_absolute() and os.access(path, os.R_OK)]
    private = [store.resolve(), Path(os.path.expanduser("~")).resolve()]  # noqa: PTH111
    safe = {p for p in readable if not any(it.is_relative_to(p.resolve()) for it in private)}
    return sorted(path for path in safe if not safe.intersection(path.parents))


def _config_files(tool: str, name: str) -> list[Path]:
    folders = [Path("/etc"), Path("/etc", tool), Path("/etc/xdg", tool), Path(f"~/.{tool}")]
    folders.append(platformdirs.user_config_path(tool))
    files = [Path(os.path.expanduser(folder / name)) for folder in folders]  # noqa: PTH111
    chosen = os.environ.get(f"{tool.upper()}_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    return [file for file in files + ([Path(chosen)] if chosen else []) if os.access(file, os.R_OK)]


def _pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    with suppress(configparser.Error, UnicodeError):
        parser.read(_config_files("pip", "pip.conf"))
    options: dict[str, str] = {}
    for section in ("global", "install"):
        if parser.has_section(section):
            options |= {name.replace("_", "-"): value for name, value in parser.items(section)}
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            options[name.removeprefix("PIP_").lower().replace("_", "-")] = value
    if "default-timeout" in options:
        options.setdefault("timeout", options["default-timeout"])
    return {name: value for name, value in options.items() if name in _PIP_TO_UV and value}
