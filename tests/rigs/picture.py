"""Draws docs/app.svg from a store that `assay demo` filled: `python -m tests.rigs.picture`."""

import asyncio
import re
import time
from pathlib import Path

from tests.rigs.terminal import terminal

PICTURE = Path(__file__).parents[2] / "docs" / "app.svg"


def self_contained(svg):
    """With no font to download, and with spaces that every viewer keeps."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "'DejaVu Sans Mono', Menlo, Consolas, monospace")
    return svg.replace("<text ", '<text xml:space="preserve" ')


async def draw():
    async with terminal("runs", (112, 34), clock=time.time) as screen:
        await screen.press("/", *"sweep", "enter", "enter", "tab", "tab", "k", "j")
        await screen.sees("Diff · #")
        await screen.idle()
        PICTURE.write_text(self_contained(screen.app.export_screenshot()), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(draw())
