import click

from app.cli.drafts import draft_argument
from app.cli.output import json_option, show
from curation.draft import Draft
from curation.environment.assets import add_asset


@click.command("asset")
@draft_argument
@click.argument("asset")
@click.argument("source")
@json_option
def command(draft: Draft, asset: str, source: str) -> None:
    """Add pretrained weights to a draft, from a web address, a file or a folder.

    Runs find them at /workspace/assets/ASSET. The task's rules then allow pretrained models.
    """
    digest = add_asset(draft, asset, source)
    show({"asset": asset, "sha256": digest}, f"/workspace/assets/{asset} is pinned to {digest}.")
