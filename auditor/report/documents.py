"""Every file of one document in one language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from auditor.errors import refusal
from auditor.evidence.kinds import Evidence
from auditor.language import LanguageCode
from auditor.report import fonts
from auditor.report.drawing import Chart, as_svg
from auditor.report.figures import figures
from auditor.report.pages import OwnTemplates, environment
from auditor.report.pdf import Typesetter
from auditor.report.view import View

LETTER_SIZES = (12, 11, 10, 9)
"""Page one is set in the largest of these, in points, at which it fits."""
STUB = 0.3
"""An annex that ends this high on its last page is set more snugly, if that saves the page."""
REVIEW_FIGURES = ("calibration", "story")


@dataclass(frozen=True)
class Edition:
    evidence: Evidence
    own: OwnTemplates
    attached: Mapping[str, bytes]

    def files(self, language: LanguageCode) -> dict[str, bytes]:
        with self.own.faults_named():
            evidence = self.evidence
            view = View(self.own.words(language), evidence.declaration, evidence.cohort, evidence)
            chart = Chart(view, fonts.printable())
            mark = (
                view.say("page.figure_simulated") if evidence.declaration.cohort.source == "simulated" else ""
            )
            is_memo = self.own.document == "memo"
            drawings = {
                name: as_svg(draw, mark)
                for name, draw in figures(chart, evidence).items()
                if is_memo or name in REVIEW_FIGURES
            }
            files = {f"{self.own.document}-{language}.pdf": self._pdf(chart, drawings)}
            if is_memo:
                files |= {f"figure-{name}-{language}.svg": svg for name, svg in drawings.items()}
            texts = environment(view, evidence, self.own, markup=False)
            for name, template in self._texts().items():
                files[f"{name}-{language}.txt"] = texts.get_template(template).render().encode()
            return files

    def _texts(self) -> dict[str, str]:
        if self.own.document == "review":
            return {"review": "review/review.txt.j2"}
        texts = {} if self.evidence.declaration.memo.number else {"cover": "cover.txt.j2"}
        return texts | {"manuscript": f"{self.evidence.kind}/manuscript.txt.j2"}

    def _pdf(self, chart: Chart, drawings: Mapping[str, bytes]) -> bytes:
        evidence, logo = self.evidence, self.own.logo
        assets = {name: fonts.font_path(name).read_bytes() for name in fonts.FILES}
        assets |= {f"{name}.svg": svg for name, svg in drawings.items()}
        assets |= {logo.name: logo.read_bytes()} if logo else {}
        typesetter = Typesetter(assets)
        pages = environment(chart.view, evidence, self.own, markup=True)
        pages.globals.update(figures=tuple(drawings), logo=logo and logo.name)

        def laid_out(template: str, **values: object) -> Any:
            return typesetter.lay_out(chart.printable(pages.get_template(template).render(**values)))

        if self.own.document == "review":
            document = laid_out("review/review.html.j2")
        else:
            letters = ((size, laid_out("memo.html.j2", size=size, annex=False)) for size in LETTER_SIZES)
            if (size := next((size for size, letter in letters if len(letter.pages) == 1), None)) is None:
                raise refusal("page_one_overflows")
            document = laid_out("memo.html.j2", size=size, annex=True, snug=False)
            if _ends_on_a_stub(document):
                snug = laid_out("memo.html.j2", size=size, annex=True, snug=True)
                document = min(document, snug, key=lambda it: len(it.pages))
        return typesetter.write(document, self.attached, evidence.created, evidence.report_id)


def _ends_on_a_stub(document: Any) -> bool:
    last = document.pages[-1]
    return "end" in last.anchors and last.anchors["end"][1] < STUB * last.height
