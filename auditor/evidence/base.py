"""What every kind of evidence has."""

import datetime
import math
from typing import Annotated, Final, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

FORMAT: Final = 1

Number: TypeAlias = Annotated[
    float | None, AfterValidator(lambda value: value if value is not None and math.isfinite(value) else None)
]
"""None where the number is undefined."""
Interval: TypeAlias = tuple[Number, Number]
Masked: TypeAlias = int | None
"""None where a count is withheld."""
Severity: TypeAlias = Literal["critical", "warning", "note"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Finding(Record):
    code: str
    severity: Severity
    names: tuple[str, ...] = ()
    numbers: dict[str, int | Number] = {}


class Header(Record):
    format: Literal[1] = FORMAT
    report_id: Annotated[str, Field(pattern=r"^[0-9A-F-]*$")] = ""
    created: datetime.date
    software: dict[str, str]
    findings: tuple[Finding, ...] = ()

    def finding(self, code: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == code), None)


class Curve(Record):
    """Observed risk on a grid of round predicted risks. It is smoothed, so it shows no one patient."""

    predicted: tuple[float, ...]
    apparent: tuple[Number, ...]
    corrected: tuple[Number, ...] | None = None
    lower: tuple[Number, ...]
    upper: tuple[Number, ...]


class CalibrationError(Record):
    ici: Number
    e50: Number
    e90: Number


class AtThreshold(Record):
    """Shares of all patients."""

    threshold: float
    flagged: float
    caught: float
    missed: float
    net_benefit: float
    treat_all: float


class DecisionCurve(Record):
    thresholds: tuple[float, ...]
    net_benefit: tuple[float, ...]
    treat_all: tuple[float, ...]
    at_threshold: AtThreshold | None
