"""Pretrained weights and the like: fetched once, pinned by hash, and mounted read-only."""

import re
import shutil
import tempfile
from pathlib import Path

from curation.draft import Draft
from curation.source.checkout import without_credentials
from runner.files import remove_tree
from tasks.errors import BadInput
from tasks.tree import content_hash, file_hash

MAX_BYTES = 100 * 2**30


def add_asset(draft: Draft, name: str, source: str) -> str:
    """From an address, a file or a folder. Returns its sha256."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise BadInput(f"{name!r} cannot name an asset. Use letters, digits, dots, - and _.")
    with tempfile.TemporaryDirectory(dir=draft.work) as scratch:
        fetched, local = Path(scratch, name), Path(source).expanduser()
        if source.startswith(("http://", "https://")):
            from curation.web import Service

            limit = min(MAX_BYTES, shutil.disk_usage(scratch).free // 2)
            Service(source, 1, draft.home.cache).download(source, fetched, limit)
        elif source and local.is_dir():
            shutil.copytree(local, fetched, ignore=shutil.ignore_patterns(".git"))
        elif local.is_file():
            shutil.copyfile(local, fetched)
        else:
            raise BadInput(f"{source!r} is not a web address, a file or a folder.")
        digest = content_hash(fetched) if fetched.is_dir() else file_hash(fetched)
        target = draft.folder / "assets" / name
        target.parent.mkdir(exist_ok=True)
        remove_tree(target)
        fetched.replace(target)
    pin = {"url": without_credentials(source), "sha256": digest}
    draft.configure(assets={name: pin}, rules={"pretrained": True})
    return digest
