"""The link to the Docker engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import docker
from docker.errors import APIError, DockerException
from urllib3.exceptions import HTTPError

from tasks.errors import InfrastructureError

ERRORS = (DockerException, OSError, HTTPError)
"""The errors of `requests` are OSErrors."""


def connect() -> docker.APIClient:
    try:
        api = docker.from_env(timeout=120).api
    except ERRORS as error:
        if "Permission" in str(error):
            raise InfrastructureError(
                "You may not use Docker's socket. Join the group `docker`, or use --sandbox local."
            ) from None
        raise InfrastructureError(
            "No Docker engine answers. Start it, set DOCKER_HOST, or use --sandbox local."
        ) from None
    if api.base_url != "http+docker://localhost":
        raise InfrastructureError(
            "DOCKER_HOST names a remote engine, which cannot mount this machine's folders. "
            "Point it at a local socket, or add that machine with `assay hosts add`."
        )
    return api


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except ERRORS as error:
        reason = error.explanation if isinstance(error, APIError) else error
        raise InfrastructureError(f"{what}: {reason}") from None


def describe(api: docker.APIClient, image: str) -> dict[str, Any]:
    return dict(api.inspect_image(image))  # type: ignore[no-untyped-call]


def build_network(api: docker.APIClient) -> str:
    """An engine that was started with no bridge can reach an index only as the host."""
    return "bridge" if api.networks(names=["bridge"]) else "host"


def remove_labelled(api: docker.APIClient, label: str) -> None:
    for container in api.containers(all=True, quiet=True, filters={"label": label}):
        remove_container(api, container["Id"])


def remove_container(api: docker.APIClient, container: str) -> None:
    gone, being_removed = 404, 409
    try:
        try:
            api.remove_container(container, v=True, force=True)
        except APIError as error:
            if error.status_code != being_removed:
                raise
            api.wait(container, timeout=120, condition="removed")
    except APIError as error:
        if error.status_code != gone:
            raise
