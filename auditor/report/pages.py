"""Templates filled from a view. A hospital's own folder is searched before the product's."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from auditor.errors import refusal
from auditor.evidence.kinds import Evidence
from auditor.evidence.paper import PaperEvidence
from auditor.language import Language, LanguageCode
from auditor.report import (
    cohort_text,
    conclusions,
    estimates,
    external_text,
    paper_text,
    procedure_text,
    review,
    run_text,
    tables,
)
from auditor.report.view import View
from auditor.resources import templates_folder

Document = Literal["memo", "review"]
LOGOS = ("logo.svg", "logo.png", "logo.jpg")


@dataclass(frozen=True)
class OwnTemplates:
    """For a review only the review's own files count: a letterhead would give the reviewer away."""

    folder: Path | None
    document: Document

    def find(self, name: str) -> Path | None:
        applies = self.document == "memo" or "review" in name
        return path if self.folder and applies and (path := self.folder / name).is_file() else None

    def source(self, name: str) -> str | None:
        if ".." in name or Path(name).is_absolute():
            return None
        path = self.find(name) or templates_folder() / name
        return path.read_text(encoding="utf-8-sig") if path.is_file() else None

    def words(self, language: LanguageCode) -> Language:
        names = (
            sorted(f"{language}/{path.name}" for path in (self.folder / language).glob("*.toml"))
            if self.folder
            else []
        )
        return Language(language, filter(None, map(self.find, names)))

    @property
    def logo(self) -> Path | None:
        return next(filter(None, map(self.find, LOGOS)), None)

    @contextmanager
    def faults_named(self) -> Iterator[None]:
        try:
            yield
        except (
            jinja2.TemplateError,
            tomllib.TOMLDecodeError,
            LookupError,
            AttributeError,
            TypeError,
            ValueError,
        ) as error:
            if not self.folder:
                raise
            place = f"{error.name}:{error.lineno}: " if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise refusal("template_fault", folder=str(self.folder), reason=f"{place}{error}") from None


def simulation_mark(evidence: Evidence) -> str:
    """What every page must say is simulated, if anything."""
    cohort_is_simulated = evidence.declaration.cohort.source == "simulated"
    if isinstance(evidence, PaperEvidence):
        return "tables_only" if evidence.local and not cohort_is_simulated else "tables"
    return "cohort" if cohort_is_simulated else ""


def environment(view: View, evidence: Evidence, own: OwnTemplates, markup: bool) -> jinja2.Environment:
    pages = SandboxedEnvironment(
        loader=jinja2.FunctionLoader(own.source),
        autoescape=markup,
        undefined=jinja2.StrictUndefined,
        trim_blocks=not markup,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    words = view.words
    pages.filters.update(
        n=words.number,
        percent=words.percent,
        span=words.span,
        significant=words.significant,
        count=view.count,
    )
    memo = evidence.declaration.memo
    subject = view.text(memo.subject) or view.say(f"{evidence.kind}.subject")
    pages.globals.update(
        e=evidence,
        v=view,
        t=view.say,
        language=words.code,
        memo=memo,
        subject=subject,
        mark=simulation_mark(evidence),
    )
    of_evidence: dict[str, Callable[..., object]] = {
        "conclusion": conclusions.conclusion,
        "advice": conclusions.advice,
        "next_step": conclusions.next_step,
        "data_warning": cohort_text.data_warning,
        "run_paragraphs": run_text.page_one,
        "flag_counts": run_text.flag_counts,
        "shrinkage_sentences": run_text.shrinkage_sentences,
        "coefficient_table": tables.coefficient_table,
        "alternatives": tables.alternatives,
        "paper_paragraphs": paper_text.page_one,
        "slope_sentences": paper_text.slope_sentences,
        "paper_inputs": paper_text.inputs,
        "closed_tests": external_text.closed_tests,
        "result_sentences": review.results,
        "review": review.review,
        "shortened": estimates.shortened,
    }
    of_view: dict[str, Callable[..., object]] = {
        "account_sentences": cohort_text.account_sentences,
        "records_sentence": cohort_text.records_sentence,
        "per_thousand": cohort_text.per_thousand,
        "cohort_table": tables.cohort_table,
        "paper_procedure_sentences": procedure_text.paper_procedure_sentences,
        "procedure_sentences": procedure_text.procedure_sentences,
        "formula": procedure_text.formula,
        "formula_notes": procedure_text.formula_notes,
    }
    pages.globals.update({name: partial(make, view, evidence) for name, make in of_evidence.items()})
    pages.globals.update({name: partial(make, view) for name, make in of_view.items()})
    return pages
