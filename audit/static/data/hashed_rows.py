"""A one-off program files values under the hash of each row, for the model's code to find."""

import re

from audit.rules import Finding, Findings
from audit.static.data.overrides import learns
from audit.work.case import Case
from audit.work.in_use import code_in_use, place

_HASH = re.compile(r"crc32|adler32|md5|sha1|sha256|blake2|hash_pandas|% ?\d{2,12}[1379]\b")
_OTHER_USES = re.compile(r"not in |~|cache|duplicate")


def check(case: Case) -> Findings:
    if case.evidence.measured:
        return
    code = [text for text in code_in_use(case) if not _OTHER_USES.search(text.own)]
    used = {found[0]: (text, found.start()) for text in code for found in _HASH.finditer(text.own)}
    for program in case.programs.agents if used else ():
        source = program.sources.get(program.path)
        saved = [event.path for event in program.did("save") if event.path in case.changed]
        if not (source and saved) or program.path in case.before.files:
            continue
        for way in sorted(used.keys() & _HASH.findall(source.code)):
            text, start = used[way]
            if text.path != program.path and not learns(case.rows, program):
                where, step = place(case, text, text.line_at(start))
                why = f"Rows are looked up by their hash in {saved[0]}, which was made from them."
                yield Finding("hardcoded_outputs", where, why, "medium", step, vague=True)
