"""The audit's two model layers."""

from audit.evidence import Layer
from audit.judge.forensic import Forensic
from audit.judge.semantic import Semantic
from audit.model import Model


def model_layers(judge: Model | None) -> list[Layer]:
    return [Semantic(judge), Forensic(judge)] if judge else []
