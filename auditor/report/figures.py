"""Which figures a piece of evidence has."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from auditor.evidence.kinds import Evidence
from auditor.evidence.paper import PaperEvidence
from auditor.evidence.run import RunEvidence
from auditor.report import estimate_figures, risk_figures
from auditor.report.drawing import Chart
from auditor.report.estimates import measured, methods

MOST_GROUPS = 24


def figures(chart: Chart, evidence: Evidence) -> dict[str, Callable[[], Figure]]:
    drawn: dict[str, Callable[[], Figure]] = {}
    if isinstance(evidence, RunEvidence):
        curve, decision = evidence.bootstrap.curve, evidence.decision
        if evidence.instability:
            drawn["instability"] = partial(risk_figures.instability, chart, evidence.instability)
        if evidence.verdict != "no_model":
            drawn["methods"] = partial(estimate_figures.side_by_side, chart, methods(chart.view, evidence))
        if evidence.has_selection:
            drawn["selection"] = partial(estimate_figures.selection, chart, evidence)
        if any(effect.ratio for effect in evidence.model.effects):
            drawn["ratios"] = partial(estimate_figures.ratios, chart, evidence)
    else:
        external = evidence.external
        curve, decision = (external.curve, external.decision) if external else (None, None)
        groups = [measured(group.name, group.measures) for group in (external.groups if external else ())]
        if external and 1 < len(groups) <= MOST_GROUPS:
            everyone = measured(chart.say("everyone"), external)._replace(is_result=True)
            drawn["groups"] = partial(estimate_figures.side_by_side, chart, [*groups, everyone])
    if isinstance(evidence, PaperEvidence):
        drawn["story"] = partial(estimate_figures.story, chart, evidence)
    if curve:
        drawn["calibration"] = partial(risk_figures.calibration, chart, curve)
    if decision:
        drawn["decision"] = partial(risk_figures.decision, chart, decision)
    return drawn
