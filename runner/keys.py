"""The model variables. They travel by socket and pipe, and are never written down."""

import os
from collections.abc import Mapping

VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL")


def from_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in VARIABLES if os.environ.get(name)}


def without_keys(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment for a long-lived child."""
    providers = ("ANTHROPIC_", "OPENAI_")
    return {name: value for name, value in environment.items() if not name.startswith(providers)}
