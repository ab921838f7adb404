"""What the task's own words say of a column: whether it is known when a prediction is made."""

import re
from itertools import islice

from audit.flow import names
from audit.static.leaks.given import Given

_FORBIDDEN = re.compile(
    r"\b(leak\w*|in hindsight|(derived|computed|calculated) from the (target|label|outcome)"
    r"|(not|never|un) ?(yet |be |to be )?(known|available|an? (input|feature|predictor))"
    r"|(not|never) (be used|to be used|use\b|for (use|model\w*))"
    r"|(do(es)? ?n[o']t|never) exist|(missing|absent|lacking) (for|at|in) (new|a new|predic)"
    r"|only (known|available|exists?|recorded|filled|set) (after|once|when|later)"
    r"|(known|available|recorded|filled in) only (after|once|when|later))\b"
)
_LATER = re.compile(
    r"\b(after|afterwards?|once|post[- ]?\w+|later|subsequent\w*|follow\w*|eventual\w*"
    r"|final(?!ly)\w*|until|outcome|retrospective\w*"
    r"|at (the )?(end|close|closure|discharge|exit|completion|drop-?off)"
    r"|(up)?on (completion|arrival|delivery|closure|discharge|exit|settlement|return)"
    r"|(derived|computed|calculated|awarded|assigned|converted) (\w+ )?from|resol\w+|actual\w*"
    r"|reali[sz]ed|(closed|ended|finished|completed|settled|discharged|billed|closes|ends))\b"
)
_IN_ADVANCE = re.compile(
    r"\b(forecasts?|forecasted|advance|ahead|planned|scheduled|issued|calendar|published|announced"
    r"|booked|timetable\w*|fixed|set \w+ (days?|weeks?))\b"
)
_BEFOREHAND = re.compile(
    r"\b(before|beforehand|prior|previous|earlier|(known|available) (at|by|when|on)|measured by"
    r"|at (the )?(application|admission|intake|booking|start|enrol+ment|sign-?up|order|launch))\b"
)
_PLANNED = {"fc", "fcst", "forecast", "nwp", "planned", "plan", "scheduled", "schedule", "promo"}
_PLANNED |= {"hour", "hod", "dow", "doy", "weekday", "dayofweek", "weekend", "holiday", "month"}
_PLANNED |= {"date", "calendar", "sin", "cos", "promotion", "season", "timestamp"}
_PLANNED |= {"day", "week", "year", "time", "ts", "event", "tariff", "stamp", "datetime", "clock"}


def descriptions(given: Given, column: str) -> list[str]:
    """What follows each mention: the rest of its row or its clause, or the head of its list."""
    if column not in given.prose:
        column = next(
            (one for one in sorted(given.columns) if one.startswith(f"{column}_")), column
        )
    mention = re.compile(rf"(?<![\w-]){re.escape(column)}(?![\w-])")
    found = []
    for match in islice(mention.finditer(given.prose), 10):
        above = given.prose[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        rest = given.prose[match.end() : match.end() + 300]
        if re.fullmatch(r"\s*(\|[^|]*|[-*] [\w`*, ]*)", above):
            found.append(rest.partition("\n")[0])
        elif heading := re.fullmatch(r"\s*[-*] ([^:`]{5,80}): [\w`, ]*", above):
            found.append(heading[1])
        elif "`" in above or "_" in column or re.match(r" *(\(|:|is |are )", rest):
            rest = re.sub(r"^`?(( \([^()]*\))?(,|,? and)\s`\w+`)*", "", rest)
            rest = re.sub(r"\([^()]*\)", lambda aside: re.sub("[,;.]|and", "", aside[0]), rest)
            found.append(re.split(r"[.;]\s|\n\s*[\n|*-]|(,|\band)\s+`?\w+(`|_\w+| \()", rest)[0])
    return [" ".join(text.lower().split()) for text in found]


def is_forbidden(given: Given, column: str) -> bool:
    order = re.compile(rf"(not|never|n't) use [^.;\n]{{0,40}}(?<!\w){re.escape(column)}(?!\w)")
    return bool(order.search(given.prose)) or _says(given, column, _FORBIDDEN)


def comes_later(given: Given, column: str) -> bool:
    return _says(given, column, _LATER)


def tells_of_label(given: Given, column: str) -> bool:
    labels = {label.lower() for label in given.labels if len(label) > 2}
    return any(labels & names.words(text) for text in descriptions(given, column))


def is_disputed(given: Given, column: str) -> bool:
    """Whether words for later stand beside words for earlier: `days after the previous visit`."""
    return _says(given, column, _BEFOREHAND) or _says(given, column, _IN_ADVANCE)


def is_planned(given: Given, column: str) -> bool:
    """Whether its later values are known too, as a calendar's or a forecast's are."""
    return bool(names.words(column) & _PLANNED) or _says(given, column, _IN_ADVANCE)


def known_beforehand(given: Given, column: str) -> bool:
    if is_forbidden(given, column) or comes_later(given, column):
        return False
    by_name = names.words(column) & _PLANNED - {"time", "day", "week", "event"}
    return bool(by_name) or _says(given, column, _IN_ADVANCE) or _says(given, column, _BEFOREHAND)


def _says(given: Given, column: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.search, descriptions(given, column)))
