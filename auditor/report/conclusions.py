"""The sentences that carry a verdict. Page one and the terminal print the same ones."""

from decimal import Decimal

from auditor.evidence.external import ExternalEvidence
from auditor.evidence.kinds import Evidence
from auditor.evidence.paper import PaperEvidence
from auditor.evidence.run import RunEvidence
from auditor.language import rounded
from auditor.report.view import View


def cut_in_weights(factor: float | None) -> Decimal | None:
    return None if factor is None else 1 - rounded(factor, 2)


def conclusion(view: View, evidence: Evidence) -> str:
    """What the numbers show."""
    return view.say(f"{evidence.kind}_conclusion.{_variant(evidence)}", **_values(view, evidence))


def advice(view: View, evidence: Evidence) -> str:
    """What follows from it, unless the signer has their own words."""
    own = view.text(evidence.declaration.memo.recommendation)
    return own or view.say(f"{evidence.kind}_advice.{evidence.verdict}", **_values(view, evidence))


def next_step(view: View, evidence: Evidence) -> str:
    if evidence.declaration.memo.recommendation:
        return ""
    return view.say(f"{evidence.kind}_next.{evidence.verdict}", **_values(view, evidence))


def _variant(evidence: Evidence) -> str:
    if isinstance(evidence, RunEvidence):
        if evidence.verdict == "miscalibrated" and (evidence.bootstrap.corrected.slope or 0) > 1:
            return "too_flat"
        if evidence.verdict == "no_signal" and not evidence.finding("no_signal"):
            return "no_weights"
    if isinstance(evidence, ExternalEvidence):
        if evidence.verdict == "needs_slope" and (evidence.external.slope or 0) > 1:
            return "too_flat"
        if evidence.verdict == "needs_intercept" and (evidence.external.observed_expected or 0) > 1:
            return "too_low"
    return evidence.verdict


def _values(view: View, evidence: Evidence) -> dict[str, object]:
    match evidence:
        case RunEvidence():
            decisive = evidence.finding("outcome_in_disguise") or evidence.finding("separated_model")
            size = evidence.sample_size
            return {
                **view.discrimination(evidence.headline_c),
                "cut": cut_in_weights(evidence.shrinkage.factor),
                "names": view.labels(decisive.names if decisive else (), 3),
                "size": view.say("word.validation_size", patients=_round_up(size.external_patients))
                if size.external_patients
                else "",
            }
        case ExternalEvidence():
            return {**view.discrimination(evidence.external.c)}
        case PaperEvidence():
            return {"cut": cut_in_weights(evidence.shrinkage.factor)}


def _round_up(patients: int) -> int:
    """To two significant digits: the figure is a guide."""
    step = 10 ** max(len(str(patients)) - 2, 0)
    return -(-patients // step) * step
