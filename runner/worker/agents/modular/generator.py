"""The Generator: the model's candidates for the next step."""

from runner.worker.agents.modular.prompter import Prompter
from runner.worker.agents.talk.model import Model, Rejected, TooLong
from runner.worker.agents.talk.turns import Reply


class Generator:
    def __init__(self, model: Model, prompter: Prompter, candidates: int) -> None:
        self._model, self._prompter, self._candidates = model, prompter, candidates

    def generate(self) -> list[Reply]:
        """One after another, so that the later ones read the first one's cache.

        Raises Rejected if the provider will not take even the opening prompt.
        """
        return [self._ask() for _ in range(self._candidates)]

    def _ask(self) -> Reply:
        while True:
            try:
                return self._model.ask(self._prompter.prompt())
            except Rejected as rejection:
                too_long = isinstance(rejection, TooLong)
                if not (self._prompter.shrink() if too_long else self._prompter.start_afresh()):
                    raise
