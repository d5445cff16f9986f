"""`check` and `init`: looking at a cohort before the long run."""

from dataclasses import dataclass
from typing import Any

from auditor.api.inputs import Declaration, content_of, faults_of, open_declaration
from auditor.api.preparing import prepare
from auditor.declaration.consistency import model_problems, procedure_problems
from auditor.declaration.files import ModelFile, ProcedureFile
from auditor.errors import refusal
from auditor.evidence.account import CohortAccount
from auditor.evidence.base import Finding
from auditor.findings.data import development_findings, reading_findings
from auditor.findings.rules import by_severity
from auditor.language import Language, LanguageCode, system_language
from auditor.reading.starter import starter_file


@dataclass(frozen=True)
class Checked:
    declaration: ProcedureFile | ModelFile
    cohort: CohortAccount
    findings: tuple[Finding, ...]


def check(cohort: Any, procedure: Declaration) -> Checked:
    """How the cohort is read for a procedure or model file. It is for the data's holder: no masking."""
    file: ProcedureFile | ModelFile
    if "equation" in content_of(procedure):
        file, rules = open_declaration(ModelFile, procedure, model_problems), reading_findings
    else:
        file, rules = open_declaration(ProcedureFile, procedure, procedure_problems), development_findings
    account = prepare(cohort, file).account(mask_below=0)
    return Checked(file, account, by_severity(rules(account)))


def init(
    cohort: Any,
    outcome: str,
    *,
    event: str | None = None,
    time: str | None = None,
    start: str | None = None,
    end: str | None = None,
    sheet: str | None = None,
    language: LanguageCode | None = None,
) -> str:
    """The text of a commented procedure file for this cohort."""
    if (start is None) != (end is None) or (time and start):
        raise refusal("follow_up_columns")
    keys = {"column": outcome, "event": event, "time": time, "start": start, "end": end}
    given = {key: str(value) for key, value in keys.items() if value is not None}
    with faults_of(cohort):
        return starter_file(cohort, given, sheet, Language(language or system_language()))
