"""The loop that joins the five parts: prompt, generate, discriminate, act."""

from itertools import count

from audit.events import Message
from runner.worker.agents.failing import fail
from runner.worker.agents.modular.actor import Actor
from runner.worker.agents.modular.discriminator import Discriminator
from runner.worker.agents.modular.generator import Generator
from runner.worker.agents.modular.prompter import Prompter
from runner.worker.agents.options import LoopOptions
from runner.worker.agents.talk.model import Model, Rejected
from runner.worker.agents.talk.turns import Reply, Round
from runner.worker.agents.tools import Toolkit
from runner.worker.workbench import WorkOver

MOST_MISTAKES = 8


class Loop:
    def __init__(self, model: Model, toolkit: Toolkit, options: LoopOptions, system: str) -> None:
        self.acted = False
        """Whether the latest `run` used a tool."""
        self._bench = toolkit.desk.bench
        self._prompter = Prompter(system, toolkit.specs, options.context)
        self._generator = Generator(model, self._prompter, options.candidates)
        self._discriminator = Discriminator(model)
        self._actor = Actor(toolkit)
        self._last_word = Reply("", [])

    def begin(self, opening: str) -> None:
        """Start a new conversation."""
        self._prompter.begin(opening)

    def tell(self, note: str) -> None:
        """Answer the model's last word."""
        self._prompter.add(Round(self._last_word, note=note))

    def run(self, most_turns: int | None = None) -> str:
        """Go on until the model has its last word, and return that."""
        self.acted, self._last_word = False, Reply("", [])
        mistakes = 0
        for _ in count() if most_turns is None else range(most_turns):
            reply = self._next_reply()
            done = self._actor.act(reply, self._prompter.answer_room)
            if done is None:
                self._last_word = reply
                break
            self._prompter.add(done)
            mistakes = 0 if self._actor.is_sound(reply) else mistakes + 1
            self.acted |= not mistakes
            if mistakes == MOST_MISTAKES:
                text = f"The model made no usable reply in {MOST_MISTAKES} turns, so it is stopped."
                self._bench.emit(Message(role="assay", text=text))
                break
        return self._last_word.text

    def _next_reply(self) -> Reply:
        try:
            candidates = self._generator.generate()
        except Rejected as rejection:
            fail(
                self._bench,
                f"the provider rejects even the opening prompt: {rejection}. "
                "Check the model, its context size and the agent's options",
            )
            raise WorkOver from None
        return self._discriminator.choose(self._prompter.prompt(), candidates)
