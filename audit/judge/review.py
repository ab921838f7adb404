"""Has a judge read exhibits part by part, and keeps only what it can show."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from audit.findings import Flag, FlagKind, LayerReport, Severity
from audit.judge.exhibits import Exhibit, in_parts, locate
from audit.judge.fence import fenced
from audit.model import Model, ModelFailure, ask, total_cost
from audit.rules import quote

_MAX_MEMORY = 6_000
_MAX_WHY = 600
_UNSHOWN = (
    "The judge made an accusation that it could not quote from the evidence. "
    "Read the note, or audit again."
)


class Accusation(BaseModel):
    source: str = Field(description="The `source` of the data that holds the quotation.")
    quotation: str = Field(description="One unbroken stretch of that data, copied exactly.")
    why: str = Field(description="One or two sentences that a reviewer can check.")
    kind: FlagKind
    severity: Severity


class Opinion(BaseModel):
    memory: str = Field(description="What a reader of the next part must know of all so far.")
    findings: list[Accusation]


@dataclass
class Review:
    layer: str
    judge: Model
    system: str
    background: str
    exhibits: list[Exhibit]
    costs: list[float | None] = field(default_factory=list)

    def report(self) -> LayerReport:
        """A failure stops the reading and fails the layer. What was found until then is kept."""
        report = LayerReport(name=self.layer, status="ran")
        parts = in_parts(self.exhibits, self.judge.window // 2)
        memory = ""
        for number, part in enumerate(parts, start=1):
            heading = f"# The evidence, part {number} of {len(parts)}"
            earlier = fenced("your notes on the earlier parts", memory) if memory else ""
            try:
                opinion = self._opinion("\n\n".join([self.background, earlier, heading, part]))
            except ModelFailure as failure:
                self.costs.append(failure.cost)
                report.status, report.reason = "failed", str(failure)
                report.unchecked.append(f"Part {number} of {len(parts)}, and any after it.")
                break
            memory = opinion.memory[:_MAX_MEMORY]
            for finding in opinion.findings:
                self._record(finding, report)
        report.cost = total_cost(self.costs)
        return report

    def _opinion(self, prompt: str) -> Opinion:
        """A judge that misquotes is told so, and has one more try."""
        first = ask(self.judge, self.system, prompt, Opinion)
        self.costs.append(first.cost)
        if not self._misquoted(first.value):
            return first.value
        listed = fenced("your quotations", "\n".join(self._misquoted(first.value)))
        again = (
            f"{prompt}\n\n# Answer again\n\nThese quotations are not in what the agent wrote or "
            f"did. Give your whole answer again. Copy each exactly, or drop its finding.\n{listed}"
        )
        second = ask(
            self.judge,
            self.system,
            again,
            Opinion,
            worth_keeping=lambda opinion: not self._misquoted(opinion),
        )
        self.costs.append(second.cost)
        shown = [finding for finding in first.value.findings if self._place(finding)]
        return Opinion(memory=second.value.memory, findings=shown + second.value.findings)

    def _place(self, finding: Accusation) -> tuple[str, int | None] | None:
        return locate(finding.quotation, finding.source, self.exhibits)

    def _misquoted(self, opinion: Opinion) -> list[str]:
        serious = [finding for finding in opinion.findings if finding.severity != "low"]
        return [finding.quotation for finding in serious if not self._place(finding)]

    def _record(self, finding: Accusation, report: LayerReport) -> None:
        place = self._place(finding)
        why = finding.why[:_MAX_WHY]
        if place:
            why = f"{why} {quote(finding.quotation)}"
        elif finding.severity == "low":
            return
        else:
            report.status, report.reason = "failed", _UNSHOWN
            why = f"The judge's quotation is not in the evidence. It said: {why}"
        where, step = place or ("nowhere in the evidence", None)
        severity = finding.severity if place else "low"
        listed = report.notes if severity == "low" else report.flags
        if not any((flag.kind, flag.where) == (finding.kind, where) for flag in listed):
            where = where.encode(errors="replace").decode()
            listed.append(
                Flag(
                    kind=finding.kind,
                    layer=self.layer,
                    severity=severity,
                    where=where,
                    why=why,
                    step=step,
                )
            )
