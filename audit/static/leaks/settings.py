"""The settings in given files that the agent changed, in any language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from audit.flow import names
from audit.work.case import Case
from audit.work.kinds import SETTINGS_SUFFIXES

MAX_FILES = 50
MAX_SETTINGS = 100
_FILES = (*SETTINGS_SUFFIXES, ".py", ".sh", ".R")
_SETTING = re.compile(
    r"""(?<![\w.])["']?([A-Za-z_]\w{0,40})["']?"""
    r"""(?:: {0,9}[a-z]\w{0,9}(?:\[[\w, .]{0,20}\])? {0,9}=| {0,20}[:=]| {0,20}<-) {0,20}"""
    r"""((?:list\()?(?:range|c)?[\[({][^\[\](){}]{1,400}[\])}]|[\w"'-][\w"' ,./-]{0,200}$)"""
)


@dataclass(frozen=True)
class Setting:
    words: frozenset[str]
    """Of its name."""
    values: tuple[str, ...]
    """A range is given by its first and last number."""
    line: str


def changed_settings(case: Case) -> Iterator[tuple[str, list[Setting], list[Setting]]]:
    """Each file with its settings as given, and as they stood when the claim was printed."""
    claimed = case.figures.claim_lines
    calls = [call for call in case.history.calls if claimed and call.step is claimed[0].step]
    scripts = [call for call in calls if call.script] or calls
    tick = scripts[-1].tick if scripts else None
    touched = dict.fromkeys([*case.history.versions, *case.changed])
    for path in [p for p in touched if p.endswith(_FILES) and p in case.before.files][:MAX_FILES]:
        ran = case.history.text_at(path, tick) if path in case.history.versions else None
        texts = case.before.text(path), ran or case.after.text(path)
        old, new = (list(islice(_read(text or ""), MAX_SETTINGS)) for text in texts)
        yield path, old, new


def _read(text: str) -> Iterator[Setting]:
    for line in text.split("\n"):
        for name, value in _SETTING.findall(line[:600].partition("#")[0].rstrip(" ,")):
            values = tuple(
                re.findall(r"-?\w[\w.:/-]*", re.sub(r"^(list\()?(range|c)\(", "", value))
            )
            if (
                "range(" in value
                and len(values) <= 2
                and all(map(str.isdecimal, values))
                and values
            ):
                values = ("0", *values)[-2], str(int(values[-1][:12]) - 1)
            if values:
                yield Setting(names.words(name), values, line)
