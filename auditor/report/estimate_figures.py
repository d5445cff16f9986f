"""Figures with one row for each method, predictor or group."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from auditor.evidence.paper import PaperEvidence
from auditor.evidence.run import RunEvidence
from auditor.report.drawing import FULL_WIDTH, GREY, LIGHT, Chart, row_height, values
from auditor.report.estimates import MOST_EFFECTS, Estimate, effect_label, shown_candidates

SLOPE_WINDOW = (-1.0, 3.0)


def side_by_side(chart: Chart, rows: Sequence[Estimate]) -> Figure:
    labels = [chart.wrapped(row.label, 44) for row in rows]
    figure = chart.figure(FULL_WIDTH, 0.5 + len(rows) * row_height(labels))
    c_axes, slope_axes = figure.subplots(1, 2)
    slope_axes.axvline(1, color=GREY, linewidth=0.7, linestyle=":")
    for at, row in enumerate(rows):
        for axes, value, limits in ((c_axes, row.c, row.c_range), (slope_axes, row.slope, row.slope_range)):
            if value is not None:
                axes.plot(values(limits or ()), [at] * len(limits or ()), linewidth=0.9)
                axes.plot(value, at, "o", markerfacecolor="black" if row.is_result else "white")
                weight = "bold" if row.is_result else "normal"
                chart.beside(axes, at, chart.view.words.number(value, 3), fontweight=weight)
    low, high = slope_axes.get_xlim()
    slopes = [1.0, *(row.slope for row in rows if row.slope is not None)]
    slope_axes.set_xlim(
        max(low, min(SLOPE_WINDOW[0], min(slopes) - 0.1)), min(high, max(SLOPE_WINDOW[1], max(slopes) + 0.1))
    )
    for axes, title, names in ((c_axes, "c", labels), (slope_axes, "slope", [""] * len(rows))):
        chart.rows(axes, names)
        chart.numbers(axes.xaxis)
        axes.set_xlabel(chart.say(title))
        axes.grid(axis="y", color=LIGHT, linewidth=0.4)
    return figure


def selection(chart: Chart, evidence: RunEvidence) -> Figure:
    shares = shown_candidates(evidence)
    panels = 2 if len(shares) > 8 else 1
    slots = math.ceil(len(shares) / panels)
    labels = [chart.wrapped(chart.view.label(name), 60 // panels) for name, _ in shares]
    figure = chart.figure(FULL_WIDTH, 0.55 + slots * row_height(labels))
    for panel, axes in enumerate(figure.subplots(1, panels, squeeze=False)[0]):
        part = slice(panel * slots, (panel + 1) * slots)
        shades = ["0.15" if name in evidence.model.terms else "0.75" for name, _ in shares[part]]
        axes.barh(range(len(shades)), [share for _, share in shares[part]], 0.6, color=shades)
        for at, (_, share) in enumerate(shares[part]):
            axes.text(share + 0.02, at, chart.view.words.percent(share), va="center_baseline", fontsize=7.5)
        chart.rows(axes, labels[part], slots)
        axes.set(xlim=(0, 1.22), xticks=[])
        axes.spines["bottom"].set_visible(False)
    kinds = [
        Patch(color="0.15", label=chart.say("in_model")),
        Patch(color="0.75", label=chart.say("not_in_model")),
    ]
    figure.legend(handles=kinds, loc="outside lower center", ncols=2)
    return figure


def ratios(chart: Chart, evidence: RunEvidence) -> Figure:
    equation = evidence.model.equation
    assert equation is not None
    effects = [it for it in evidence.model.effects if it.ratio]
    largest = sorted(effects, key=lambda it: -abs(math.log(it.ratio or 1)))[:MOST_EFFECTS]
    effects = [it for it in effects if it in largest]
    labels = [chart.wrapped(effect_label(chart.view, it, equation), 48) for it in effects]
    figure = chart.figure(FULL_WIDTH, 0.55 + len(effects) * max(row_height(labels), 0.19))
    axes, rows = figure.subplots(), np.arange(len(effects))
    axes.axvline(1, color=GREY, linewidth=0.7, linestyle=":")
    axes.hlines(
        rows,
        *values([limit for it in effects for limit in it.interval]).reshape(-1, 2).T,
        color=GREY,
        linewidth=0.8,
    )
    axes.plot(
        values([it.ratio for it in effects]), rows, "o", markerfacecolor="white", label=chart.say("as_fitted")
    )
    if evidence.shrinkage.status == "applied":
        axes.plot(
            values([it.shrunken for it in effects]), rows, "D", markersize=3, label=chart.say("shrunken")
        )
        figure.legend(loc="outside right center")
    axes.set(xscale="log", xlabel=chart.say(f"ratio_{chart.view.family}"))
    axes.xaxis.set_major_locator(FixedLocator(_ratio_ticks(*axes.get_xlim())))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: chart.view.words.significant(value)))
    chart.rows(axes, labels)
    return figure


def _ratio_ticks(low: float, high: float) -> list[float]:
    decades = math.log10(high / low)
    steps = (
        (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
        if decades < 0.5
        else (1, 1.5, 2, 3, 5, 7)
        if decades < 1.3
        else (1, 2, 5)
        if decades < 2.7
        else (1,)
    )
    powers = [power for power in range(-12, 13) if power % math.ceil(decades / 6) == 0]
    return [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high]


def story(chart: Chart, evidence: PaperEvidence) -> Figure:
    """From the paper's 1.00, through the slope to expect and its range, to the local one."""
    simulated, local, words = evidence.simulation, evidence.local, chart.view.words
    rows: list[tuple[str, float | None, Sequence[float | None] | None]] = [
        ("story_apparent", 1.0, None),
        ("story_expected", simulated.mean.true_slope, simulated.true_slope_range),
    ]
    if local and local.interval:
        rows.append(("story_range", None, simulated.local_slope_range))
    if local:
        rows.append(("story_local", local.slope, local.interval))
    figure = chart.figure(FULL_WIDTH, 0.5 + 0.3 * len(rows))
    axes = figure.subplots()
    axes.axvline(1, color=GREY, linewidth=0.7, linestyle=":")
    for at, (key, slope, limits) in enumerate(rows):
        is_local = key == "story_local"
        if limits:
            axes.plot(
                values(limits),
                [at, at],
                color="black" if is_local else "0.78",
                linewidth=1 if is_local else 6,
                solid_capstyle="butt",
            )
        if slope is not None:
            axes.plot(slope, at, "o", markerfacecolor="black" if is_local else "white", markersize=5)
        text = ("" if slope is None else f"{words.number(slope, 2)} ") + (
            f"({words.span(limits)})" if limits else ""
        )
        chart.beside(axes, at, text)
    chart.rows(axes, [chart.say(key, local=local) for key, _, _ in rows])
    chart.numbers(axes.xaxis, most=8)
    axes.set_xlabel(chart.say("slope"))
    return figure
