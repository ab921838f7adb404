"""The model services that the user's variables name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from tasks.errors import BadInput

Vendor = Literal["anthropic", "openai"]

_OFFICIAL: dict[Vendor, str] = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
}
# Local servers take placeholders such as "none", which are also ordinary words.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Provider:
    vendor: Vendor
    url: str = field(repr=False)
    key: str = field(repr=False)

    @property
    def official(self) -> bool:
        return self.url == _OFFICIAL[self.vendor]

    @property
    def host(self) -> str:
        """Fit to show: a URL may hold a password."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def credentials(self) -> dict[str, str]:
        if not self.key:
            return {}
        if self.vendor == "anthropic":
            return {"x-api-key": self.key}
        return {"authorization": f"Bearer {self.key}"}

    def scrub(self, data: bytes) -> bytes:
        for secret in (self.key, urlsplit(self.url).password or ""):
            if len(secret) >= _SHORTEST_SECRET:
                for spelling in (secret, secret.replace("/", "\\/")):
                    data = data.replace(spelling.encode(), b"[key removed]")
        return data


def find_providers(variables: Mapping[str, str]) -> dict[Vendor, Provider]:
    """Each vendor that has a key or an address. A local server may need no key."""
    providers = {}
    for vendor, official in _OFFICIAL.items():
        key_name, url_name = f"{vendor.upper()}_API_KEY", f"{vendor.upper()}_BASE_URL"
        key = variables.get(key_name, "").strip()
        url = variables.get(url_name, "").strip().rstrip("/")
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{key_name} holds a character that no key has. Copy the key again.")
        if url and not _is_address(url):
            raise BadInput(f"{url_name} is not an address. Write it like {official}.")
        if key or url not in ("", official):
            providers[vendor] = Provider(vendor, url or official, key)
    return providers


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def choose_api(model: str, providers: Mapping[Vendor, Provider]) -> str:
    """Claude goes to Anthropic if it can. OpenAI itself keeps reasoning only in Responses."""
    openai = providers.get("openai")
    if openai is None or ("anthropic" in providers and "claude" in model.lower()):
        return "messages"
    return "responses" if openai.official else "chat"
