"""What a model is told as the run goes on: warnings of the end, and skills on a schedule."""

from runner.worker.budget import Budget
from runner.worker.skills import Skill

_WARNINGS = (
    (0.75, "Three quarters of the budget are spent. Plan for the end."),
    (0.9, "The budget is nearly spent. Make sure that your best work is what will be scored."),
)


class Reminders:
    def __init__(self, budget: Budget, skills: list[Skill]) -> None:
        self._budget = budget
        self._warnings = list(_WARNINGS)
        self._due = {skill: skill.every for skill in skills if skill.every}

    def take(self) -> list[str]:
        """Those that have come due since this was last asked."""
        now, share = self._budget.elapsed, self._budget.share_used
        passed = [text for level, text in self._warnings if share >= level]
        del self._warnings[: len(passed)]
        texts = [f"{text} {self._budget.describe()}" for text in passed[-1:]]
        for skill, due in self._due.items():
            if skill.every and now >= due:
                self._due[skill] = now + skill.every
                texts.append(f"Skill: {skill.name}. {self._budget.describe()}\n\n{skill.text}")
        return texts
