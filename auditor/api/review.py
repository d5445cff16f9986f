"""The evidence that goes to a journal: without the signer and, unless asked, the hospital's own results.

What is left is what the reduced declaration would have given, so it still verifies.
"""

from typing import cast

from auditor.api.computing import Kind, identified
from auditor.declaration.files import PaperFile
from auditor.declaration.sections import Memo, PredictorNames
from auditor.evidence.external import ExternalEvidence
from auditor.evidence.kinds import Evidence
from auditor.evidence.paper import PaperEvidence
from auditor.findings.paper import concluded


def for_review(evidence: Kind, include_local: bool) -> Kind:
    settings = evidence.declaration.cohort.model_copy(update={"sheet": None})
    declaration = evidence.declaration.model_copy(update={"memo": Memo(), "cohort": settings})
    anonymous: Evidence = evidence.model_copy(update={"declaration": declaration})
    if not include_local and isinstance(anonymous, PaperEvidence):
        anonymous = _without_local(anonymous)
    elif not include_local and isinstance(anonymous, ExternalEvidence):
        anonymous = _without_groups(anonymous)
    return cast(Kind, identified(anonymous))


def _without_local(evidence: PaperEvidence) -> PaperEvidence:
    file, simulated = evidence.declaration, evidence.simulation
    published = {*file.paper.odds_ratios, *file.candidate_names}
    labels = {name: label for name, label in file.predictors.labels.items() if name in published}
    kept = {key: getattr(file, key) for key in ("paper", "candidates", "steps", "assumptions", "simulation")}
    scenarios = tuple(
        it.model_copy(update={"local_slope_range": it.true_slope_range}) for it in simulated.sensitivity
    )
    reduced = {
        "declaration": PaperFile(**kept, predictors=PredictorNames(labels=labels)),
        "simulation": simulated.model_copy(
            update={"local_slope_range": simulated.true_slope_range, "sensitivity": scenarios}
        ),
    }
    return concluded(evidence.model_copy(update=reduced | dict.fromkeys(("local", "cohort", "external"))))


def _without_groups(evidence: ExternalEvidence) -> ExternalEvidence:
    """The pooled results are what this review is about, but a site's name would give the reviewer away."""
    file = evidence.declaration
    declaration = file.model_copy(update={"validation": file.validation.model_copy(update={"by": None})})
    external = evidence.external.model_copy(update={"groups": (), "groups_withheld": 0})
    return evidence.model_copy(update={"declaration": declaration, "external": external})
