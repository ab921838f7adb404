"""Keys pressed at random, with the terminal resized now and then, break nothing."""

import random

from app.tui.actions import ACTIONS
from runner.control import client, hosting
from tests.rigs.terminal import terminal

# Leaving ends the test, and verifying a built-in task would fetch it.
KEYS = sorted({key for action in ACTIONS for key in action.keys.split()} - {"q", "v"})
SIZES = [(80, 24), (140, 45), (20, 6), (100, 30)]


async def test_random_keys(full_store, home, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_deliver", lambda *_: True)
    # A host's name typed at random must lead nowhere.
    monkeypatch.setattr(hosting, "add", lambda *_: [])
    monkeypatch.setattr(hosting, "check", lambda *_: [])
    chance = random.Random(0)
    async with terminal() as screen:
        for _ in range(8):
            await screen.press(*chance.choices(KEYS, k=12), "escape", chance.choice("12345"))
            await screen.press(*chance.choices(["enter", "tab", "j"], k=2))
            await screen.resize(*chance.choice(SIZES))
            assert screen.text.strip()
        await screen.idle()
    log = home.logs / "errors.log"
    assert not log.exists(), log.read_text()
