"""What a paper audit's documents say, where that depends on its results."""

from collections.abc import Iterator

from auditor.evidence.paper import LocalComparison, PaperEvidence
from auditor.language import rounded
from auditor.report.cohort_text import data_warning
from auditor.report.conclusions import cut_in_weights
from auditor.report.tables import Line
from auditor.report.view import MOST_NAMES, View


def page_one(view: View, evidence: PaperEvidence) -> list[str]:
    """The paragraphs under the table."""
    paragraphs = [_optimism(view, evidence)]
    if evidence.local:
        paragraphs.append(_local(view, evidence, evidence.local))
    return [" ".join(filter(None, sentences)) for sentences in paragraphs]


def _optimism(view: View, evidence: PaperEvidence) -> Iterator[str]:
    if evidence.finding("unreliable_simulation") or evidence.shrinkage.factor is None:
        yield view.say("paper.too_small")
    elif evidence.finding("optimism_expected"):
        yield view.say("paper.optimism", cut=cut_in_weights(evidence.shrinkage.factor))
    else:
        yield view.say("paper.little_optimism")
    for code in ("noise_suffices", "c_not_matched"):
        if evidence.finding(code):
            yield view.say(f"paper.{code}")


def _local(view: View, evidence: PaperEvidence, local: LocalComparison) -> Iterator[str]:
    yield view.say("paper.local_slope" if local.patients else "paper.local_slope_alone")
    if evidence.cohort and evidence.declaration.cohort.source == "simulated":
        yield view.say("page.records_are_simulated")
    if evidence.cohort and evidence.cohort.rows_excluded:
        yield view.say("page.excluded")
    gap, expected = (
        view.difference(1.0, it, 2) or 0 for it in (local.slope, evidence.simulation.mean.true_slope)
    )
    if 0 < expected < gap:
        yield view.say("paper.share_of_gap", gap=gap, expected=expected)
    if local.interval is None:
        yield view.say("paper.undecided")
    else:
        yield view.say("paper.range")
        yield view.say(f"paper.{local.position}", rarity=_rarity(view, local))
    if evidence.finding("depends_on_assumptions"):
        yield view.say("paper.depends")
    if evidence.external:
        yield view.say("paper.local_c")
    if evidence.finding("level_off"):
        yield view.say("external.mean_risks_logistic")
    yield data_warning(view, evidence)


def _rarity(view: View, local: LocalComparison) -> str:
    in_thousand = rounded(1000 * local.share_as_extreme, 0)
    return (
        view.say("paper.in_thousand", count=int(in_thousand))
        if in_thousand
        else view.say("paper.under_one_in_thousand")
    )


def slope_sentences(view: View, evidence: PaperEvidence) -> Iterator[str]:
    yield view.say("paper.true_range")
    if (local := evidence.local) and local.interval:
        yield view.say("paper.local_draws" if local.patients else "paper.local_error")
        yield view.say("paper.as_extreme", rarity=_rarity(view, local))
        yield view.say(f"paper.interval_{local.interval_source}")
        if local.patients and not local.events:
            yield view.say("paper.events_assumed")
    elif local:
        yield view.say("paper.undecided")


def inputs(view: View, evidence: PaperEvidence) -> Iterator[Line]:
    file, simulated, words = evidence.declaration, evidence.simulation, view.words
    paper, assumed = file.paper, file.assumptions

    def line(key: str, value: str, origin: str) -> Line:
        return Line(view.say(f"paper.{key}"), [value, view.say(f"paper.from_{origin}")])

    yield line("size", view.say("paper.size_is", paper=paper), "paper")
    yield line(
        "candidates",
        view.say("paper.candidates_selected" if paper.selected else "paper.candidates_only", paper=paper),
        "paper",
    )
    yield line("apparent_c", words.significant(paper.apparent_c), "paper")
    if file.candidates:
        described = [
            view.say("paper.binary" if it.prevalence else "paper.normal", name=view.label(it.name), it=it)
            for it in file.candidates
        ]
        more = (
            [view.say("word.others", count=len(described) - 3 * MOST_NAMES)]
            if len(described) > 3 * MOST_NAMES
            else []
        )
        yield line("described", "; ".join(described[: 3 * MOST_NAMES] + more), "paper")
    ratios = [words.number(ratio, 2) for ratio in simulated.odds_ratios]
    effects = view.say(
        "paper.effects_are",
        count=len(ratios),
        ratios="; ".join(ratios[:1] if len(set(ratios)) == 1 else ratios),
    )
    yield line(
        "effects",
        effects if ratios else view.say("paper.no_effects"),
        "user" if simulated.effects_declared else "matching",
    )
    yield line(
        "correlation", words.number(simulated.correlation, 2), "user" if assumed.correlation else "default"
    )
    yield line("shape", view.say("paper.shape_is"), "default")


def results(view: View, evidence: PaperEvidence) -> Iterator[str]:
    yield view.say("result.paper", mean=evidence.simulation.mean)
    if evidence.finding("noise_selected"):
        yield view.say(
            "finding.noise_selected",
            noise=evidence.simulation.mean.noise_selected,
            selected=evidence.simulation.mean.selected,
        )
    yield from (
        view.finding(it)
        for it in evidence.findings
        if it.severity == "critical" or it.code == "c_not_matched"
    )
    if local := evidence.local:
        yield view.say(f"result.local_{local.position}" if local.interval else "result.local_undecided")
