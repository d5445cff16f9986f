"""What an internal validation's documents say, where that depends on its results."""

from collections.abc import Iterator

from auditor.evidence.run import RunEvidence
from auditor.report.cohort_text import data_warning, per_thousand
from auditor.report.view import View

CLEAR_VERDICTS = ("rebuild", "shrink", "miscalibrated", "little_optimism")
"""Those under which the corrected numbers mean something for patients."""


def page_one(view: View, evidence: RunEvidence) -> list[str]:
    """The paragraphs under the table."""
    paragraphs = (
        " ".join(filter(None, part(view, evidence))) for part in (_meaning, _at_threshold, _cautions)
    )
    return list(filter(None, paragraphs))


def _meaning(view: View, evidence: RunEvidence) -> Iterator[str]:
    shrinkage = evidence.shrinkage
    is_plain_fit = evidence.declaration.model.fit == "maximum_likelihood" and not evidence.custom_procedure
    if is_plain_fit and evidence.verdict in CLEAR_VERDICTS:
        yield view.say("run.slope_starts_at_one")
    if evidence.verdict in ("shrink", "rebuild") and shrinkage.status == "applied":
        yield view.say("run.too_extreme")
        example = max(shrinkage.examples, key=lambda it: abs(it.after - it.before))
        before, after = view.risks(example.before, example.after)
        if before != after:
            yield view.say(f"run.example_{view.family}", before=before, after=after)
        if evidence.verdict == "shrink":
            yield view.say("run.equation_in_annex")


def _at_threshold(view: View, evidence: RunEvidence) -> Iterator[str]:
    chosen = evidence.decision.at_threshold if evidence.decision else None
    if chosen and evidence.instability and evidence.verdict in CLEAR_VERDICTS:
        yield view.say("annex.at_threshold", **per_thousand(view, chosen))
        if evidence.finding("no_net_benefit"):
            yield view.say("run.no_benefit")
        if evidence.finding("unstable_decisions"):
            yield view.say("run.changing_sides", count=100 * (evidence.instability.changing_sides or 0))


def _cautions(view: View, evidence: RunEvidence) -> Iterator[str]:
    bootstrap = evidence.bootstrap
    if evidence.finding("unreliable_rounds"):
        yield view.say("run.many_troubled", rounds=len(bootstrap.rounds))
    if evidence.finding("very_few_events"):
        yield view.say("run.very_few")
    if evidence.finding("sample_too_small") and evidence.verdict != "disguised_outcome":
        yield view.say("run.too_small")
    for code in ("not_replayed", "hazards_not_proportional", "few_rounds"):
        if evidence.finding(code):
            yield view.say(f"run.caution_{code}")
    yield data_warning(view, evidence)


def flag_counts(view: View, evidence: RunEvidence) -> str:
    return "; ".join(
        f"{view.say(f'flag.{flag}')}: {view.count(count)}"
        for flag, count in evidence.bootstrap.flag_counts.items()
    )


def shrinkage_sentences(view: View, evidence: RunEvidence) -> Iterator[str]:
    model, shrinkage = evidence.model, evidence.shrinkage
    if shrinkage.heuristic_that_applies and shrinkage.heuristic_final is not None:
        yield view.say(f"run.heuristic_{shrinkage.heuristic_that_applies}")
    else:
        yield view.say("run.no_heuristic")
    if model.penalty:
        yield view.say("run.penalty", penalty=view.words.significant(model.penalty, 3))
    basis = view.say(f"run.by_{evidence.declaration.validation.shrinkage}")
    yield view.say(
        f"run.shrinkage_{shrinkage.status}", basis=basis, level=view.say(f"run.level_{view.family}")
    )
    if shrinkage.status == "applied":
        changes = [
            "\u00a0→\u00a0".join(view.words.percent(risk, 1) for risk in (it.before, it.after))
            for it in shrinkage.examples
        ]
        yield view.say("run.risk_changes", changes="; ".join(changes))
    if (p := (model.proportional_hazards or {}).get("")) is not None:
        yield view.say("run.hazards", p=view.p_value(p))
    if model.refit and model.refit.agrees:
        yield view.say(f"run.checked_by_{model.refit.method}")


def results(view: View, evidence: RunEvidence) -> Iterator[str]:
    """For a manuscript or a review. A critical finding always goes with the numbers."""
    if evidence.verdict != "no_model":
        yield view.say("result.run", terms=len(evidence.model.terms), c=view.measure("c"))
        if evidence.has_selection and evidence.bootstrap.model_sizes:
            yield view.say("result.selection", sizes=evidence.bootstrap.model_sizes)
        if evidence.shrinkage.status == "applied":
            yield view.say("result.shrinkage")
    yield from (
        view.finding(it) for it in evidence.findings if it.severity == "critical" or it.code == "not_replayed"
    )
