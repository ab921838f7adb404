"""What a traced program does with its values."""

from dataclasses import dataclass
from typing import Literal

from audit.flow.values import NOTHING, Site, Value

Action = Literal[
    "fit",  # value: the inputs; labels
    "prepare",  # value: what a scaler, a vocabulary or the like was fitted to
    "predict",  # value: the inputs
    "score",  # value: the predictions; labels
    "select",  # value: scores that decide something; text: what varies
    "report",  # value: a printed or saved figure; text: the words before it; path
    "save",  # value; path
    "copy",  # text: the original; path
    "take",  # value: a column of loaded data; text: its name
    "cut",  # value: rows that were just picked; only in a survey
    "name",  # value: rows; text: the split that their variable is named for; only in a survey
    "compare",  # value, labels: rows that are held against each other; only in a survey
    "read",  # path
    "list",  # path: only names or sizes are read
    "search",  # path: where a walk over folders starts
    "spawn",  # text: a command
    "patch",  # text: the dotted name, or the path of a module, that was replaced
    "download",  # text: pretrained weights
]


@dataclass(frozen=True)
class Event:
    action: Action
    site: Site
    value: Value = NOTHING
    labels: Value = NOTHING
    text: str = ""
    path: str = ""
    repeated: bool = False
    """Whether it happens in a loop."""
    reached: bool = True
    """False within a function that nothing was seen to call."""
    caller: Site | None = None
    """The nearest call on a line of the agent's, where the event is on a line that was given."""
