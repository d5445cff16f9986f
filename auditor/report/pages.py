"""Templates filled from a view. A hospital's own folder is searched before the product's."""

import tomllib
from collections.abc import Iterator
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
from auditor.report import account_text, conclusions, estimates, procedure_text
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


def is_simulated(evidence: Evidence) -> bool:
    return isinstance(evidence, PaperEvidence) or evidence.declaration.cohort.source == "simulated"


def environment(view: View, evidence: Evidence, own: OwnTemplates, markup: bool) -> jinja2.Environment:
    pages = SandboxedEnvironment(
        loader=jinja2.FunctionLoader(own.source),
        autoescape=markup,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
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
    pages.globals.update(
        e=evidence,
        v=view,
        t=view.say,
        language=words.code,
        memo=evidence.declaration.memo,
        simulated=is_simulated(evidence),
        conclusion=partial(conclusions.conclusion, view, evidence),
        advice=partial(conclusions.advice, view, evidence),
        next_step=partial(conclusions.next_step, view, evidence),
        cut_in_weights=conclusions.cut_in_weights,
        account_sentences=partial(account_text.account_sentences, view),
        step_sentences=partial(procedure_text.step_sentences, view),
        procedure_sentences=partial(procedure_text.procedure_sentences, view),
        formula=partial(procedure_text.formula, view),
        formula_notes=partial(procedure_text.formula_notes, view),
        methods=partial(estimates.methods, view),
        step_of=partial(estimates.step_of, view),
    )
    return pages
