"""What an external validation's documents say, where that depends on its results."""

from collections.abc import Iterator

from auditor.evidence.external import ExternalEvidence
from auditor.evidence.paper import PaperEvidence
from auditor.report.view import View


def closed_tests(view: View, evidence: ExternalEvidence | PaperEvidence) -> str:
    tests = evidence.external.recalibration.tests if evidence.external else ()
    return "; ".join(
        view.say(
            "external.test", update=view.say(f"external.update_{it.update}"), test=it, p=view.p_value(it.p)
        )
        for it in tests
        if it.df
    )


def results(view: View, evidence: ExternalEvidence) -> Iterator[str]:
    external = evidence.external
    yield view.say("result.external", c=view.measure("c"))
    if external.expected_risk is not None:
        yield view.say("result.external_risks")
    yield view.say(
        "result.closed_test", preferred=view.say(f"external.update_{external.recalibration.preferred}")
    )
    yield from (view.finding(it) for it in evidence.findings if it.severity == "critical")
