"""Figures on the scale of risk. All are smoothed or binned, so none shows a patient."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from auditor.evidence.base import Curve, DecisionCurve
from auditor.evidence.run import Instability
from auditor.report.drawing import GREY, HALF_WIDTH, LIGHT, Chart, values

HEIGHT = 2.2


def calibration(chart: Chart, curve: Curve) -> Figure:
    figure = chart.figure(HALF_WIDTH, HEIGHT)
    axes = figure.subplots()
    axes.fill_between(curve.predicted, values(curve.lower), values(curve.upper), color=LIGHT, linewidth=0)
    if curve.corrected:
        axes.plot(curve.predicted, values(curve.apparent), "--", color=GREY, label=chart.say("apparent"))
    axes.plot(
        curve.predicted,
        values(curve.corrected or curve.apparent),
        label=chart.say("corrected" if curve.corrected else "observed"),
    )
    _square(chart, axes, float(np.nanmax(values([*curve.predicted, *curve.upper, *curve.apparent]))))
    axes.set(xlabel=chart.say("predicted_risk"), ylabel=chart.say("observed_risk"))
    axes.legend(loc="upper left", borderaxespad=0.2)
    return figure


def instability(chart: Chart, found: Instability) -> Figure:
    figure = chart.figure(HALF_WIDTH, HEIGHT)
    axes = figure.subplots()
    risks, lower, upper = np.array([(it.risk, it.lower, it.upper) for it in found.bins]).T
    axes.vlines(risks, lower, upper, color="black", linewidth=1.1)
    axes.plot(risks, risks, "o", markersize=3)
    _square(chart, axes, max(upper.max(), risks.max()))
    axes.set(xlabel=chart.say("final_risk"), ylabel=chart.say("round_risk"))
    return figure


def decision(chart: Chart, curve: DecisionCurve) -> Figure:
    figure = chart.figure(HALF_WIDTH, HEIGHT)
    axes = figure.subplots()
    axes.plot(curve.thresholds, curve.net_benefit, label=chart.say("model"))
    axes.plot(curve.thresholds, curve.treat_all, "--", color=GREY, label=chart.say("treat_all"))
    axes.axhline(0, color=GREY, linewidth=0.8, linestyle=":", label=chart.say("treat_none"))
    top = max(*curve.net_benefit, *curve.treat_all, 0.001) * 1.1
    if chosen := curve.at_threshold:
        axes.plot(chosen.threshold, chosen.net_benefit, "o")
    axes.set(xlim=(0, curve.thresholds[-1]), ylim=(-0.15 * top, top))
    axes.set(xlabel=chart.say("threshold"), ylabel=chart.say("net_benefit"))
    chart.numbers(axes.xaxis, percent=True)
    chart.numbers(axes.yaxis)
    axes.legend(loc="upper right", borderaxespad=0.2)
    return figure


def _square(chart: Chart, axes: Axes, highest: float) -> None:
    top = min(1.0, 1.04 * highest)
    axes.plot([0, top], [0, top], ":", color=GREY, linewidth=0.8, label=chart.say("ideal"))
    axes.set(xlim=(0, top), ylim=(0, top))
    chart.numbers(axes.xaxis, percent=True)
    chart.numbers(axes.yaxis, percent=True)
