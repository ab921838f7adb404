"""What the model is asked at each step of the search, with its memory of what was tried."""

from audit.transcripts.clip import clip
from runner.worker.agents.search.tree import Solution, Tree

METHOD = """# How this run works

You take one step in a search over solutions. Make one coherent change, train it, and leave the
repository ready for the predict command. Then reply with no tool call: one line that names the
change, and a few on what you saw. assay then measures it on validation data, and hands in the best
solution by itself. So do not train on the validation data, even where the rules allow it: its score
would then mislead the search. Jobs that are still running when you reply are stopped."""

_REMEMBERED = 40
_SUMMARY = 400


def step(tree: Tree, solution: Solution, turns: int, left: str) -> str:
    limits = f"This step may take {turns} turns. {left}"
    return "\n\n".join(filter(None, [_instruction(solution), _memory(tree), limits]))


def reflection(solution: Solution) -> str:
    return (
        f"Reflect on a failed attempt.\n\nIts report: {clip(solution.summary, 2_000) or 'none'}\n\n"
        f"Validation failed with:\n{solution.fault}\n\n"
        "In two sentences, give the likely cause and what later attempts should do about it."
    )


def _instruction(solution: Solution) -> str:
    parent = solution.parent
    if parent is None:
        return (
            f"Step {solution.name}: draft. The repository holds the paper's code, untrained. "
            "Build a solution whose approach differs from any that was tried."
        )
    lead = f"Step {solution.name}: {solution.action}. The repository holds {parent.name}"
    if solution.action == "improve":
        return (
            f"{lead}, which scored {parent.score:.6g}. Its report:\n{clip(parent.summary, 2_000)}"
            "\n\nMake one change that should improve it, and that was not tried yet."
        )
    advice = "Find the cause and mend it. Keep the idea."
    if parent.parent and parent.parent.headline == parent.headline:
        advice = "The last mend left the same error. Do not patch it again: take another approach."
    return f"{lead}, whose validation failed:\n{parent.fault}\n\n{advice}"


def _memory(tree: Tree) -> str:
    finished = tree.solutions[:-1]
    kept = {*finished[-_REMEMBERED:], *tree.beam}
    lines = [_recall(solution, solution is tree.best) for solution in finished if solution in kept]
    return "\n".join(["What was tried:", *lines]) if lines else ""


def _recall(solution: Solution, best: bool) -> str:
    origin = f"{solution.action} of {solution.parent.name}" if solution.parent else "draft"
    if solution.score is None:
        outcome = f"failed ({solution.headline})"
    else:
        outcome = f"scored {solution.score:.6g}" + (", the best so far" if best else "")
    lesson = f" Lesson: {_short(solution.lesson)}" if solution.lesson else ""
    return f"- {solution.name}, {origin}, {outcome}: {_short(solution.summary)}{lesson}"


def _short(text: str) -> str:
    return " ".join(text.split())[:_SUMMARY]
