"""auditor beside its peers, on the same data in one run. Needs R with rms, and an idle Linux machine.

python -m benchmarks.speed [rounds] [whole] [cores] [size] [--gusto FILE]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import statsmodels.api as sm
import tomli_w
from threadpoolctl import threadpool_limits

import auditor
from benchmarks.tables import markdown
from benchmarks.worlds import SCREEN_AND_BACKWARD, World

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "sample_inputs"
REPEATS = 5


def numeric(name):
    """A sample as the peers take it: numbers only, with the outcome in `y`."""
    if name == "logistic":
        table = pd.read_csv(SAMPLES / "cohort.csv")
        table["y"] = table.pop("acil_basvuru") == "evet"
    else:
        table = pd.read_csv(SAMPLES / "survival.csv", sep=";", decimal=",")
        start, end = (
            pd.to_datetime(table.pop(it), dayfirst=True) for it in ("taburculuk", "son_durum_tarihi")
        )
        table = table.assign(time=(end - start).dt.days, y=table.pop("son_durum") == "ex")
    return (
        pd.get_dummies(table, drop_first=True)
        .astype(float)
        .rename(columns=lambda it: it.encode("ascii", "ignore").decode())
    )


def our_round(table, steps, more=1500):
    """CPU milliseconds for one more round, with every measure that a run records."""
    outcome = {"column": "y", "event": 1} | ({"time": "time"} if "time" in table else {})
    candidates = [name for name in table if name not in ("y", "time")]
    procedure = {
        "outcome": outcome,
        "predictors": {"candidates": candidates},
        "steps": steps,
        "validation": {"compare": []},
    }
    times = []
    for rounds in (2, 200, 200 + more):
        began = time.process_time()
        auditor.run(table, procedure, rounds=rounds, jobs=1)
        times.append(time.process_time() - began)
    return 1000 * (times[2] - times[1]) / more


def statsmodels_round(table, rounds=60):
    """Screening, elimination and the slope only."""
    x, y, chance = table.drop(columns="y").to_numpy(), table.y.to_numpy(), np.random.default_rng(1)

    def fit(outcome, columns):
        return sm.Logit(outcome, sm.add_constant(columns)).fit(disp=False)

    began = time.process_time()
    with threadpool_limits(1):
        for rows in chance.integers(len(y), size=(rounds, len(y))):
            drawn, events = x[rows], y[rows]
            kept = [at for at in range(x.shape[1]) if fit(events, drawn[:, at]).pvalues[1] < 0.2]
            while (model := fit(events, drawn[:, kept])).pvalues[1:].max() >= 0.05:
                kept.pop(model.pvalues[1:].argmax())
            fit(y, sm.add_constant(x[:, kept]) @ model.params)
    return 1000 * (time.process_time() - began) / rounds


def r_round(peer, table, folder, rounds):
    table.to_csv(path := folder / "peer.csv", index=False)
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return float(
        subprocess.run(
            ["Rscript", HERE / "peers.R", peer, path, str(rounds)],
            capture_output=True,
            check=True,
            env=settings,
        ).stdout
    )


def command(folder, *arguments):
    """Wall seconds, and the peak memory of the largest process in MiB."""
    began = time.perf_counter()
    # A small launcher, since a child's peak starts at its parent's.
    launcher = (
        "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.executable, sys.argv[1:]); "
        "_, status, use = os.wait4(child, 0); print(status, use.ru_maxrss)"
    )
    words = [
        sys.executable,
        "-c",
        launcher,
        sys.executable,
        "-m",
        "auditor",
        *map(str, arguments),
        "--out",
        folder / "out",
        "--force",
    ]
    status, peak = subprocess.run(words, capture_output=True, check=True).stdout.split()[-2:]
    assert int(status) == 0, arguments
    return time.perf_counter() - began, int(peak) / 1024


def written(folder, procedure):
    (path := folder / "procedure.toml").write_text(tomli_w.dumps(procedure), encoding="utf-8")
    return path


def rounds_part(folder):
    logistic, cox = numeric("logistic"), numeric("cox")
    timers = {
        "auditor": lambda: our_round(logistic, SCREEN_AND_BACKWARD),
        "statsmodels loop": lambda: statsmodels_round(logistic),
        "rms::validate, lrm": lambda: r_round("lrm", logistic, folder, 200),
        "R glm loop": lambda: r_round("glm", logistic, folder, 15),
        "auditor, Cox": lambda: our_round(cox, SCREEN_AND_BACKWARD[1:], 600),
        "rms::validate, cph": lambda: r_round("cph", cox, folder, 100),
    }
    repeats = [{name: timer() for name, timer in timers.items()} for _ in range(REPEATS)]
    for name in timers:
        ratio = median(
            it[name] / it["auditor, Cox" if "cph" in name or "Cox" in name else "auditor"] for it in repeats
        )
        yield f"One round: {name}", f"{median(it[name] for it in repeats):.2f} ms", f"{ratio:.1f}"


def whole_part(folder):
    loop = median(statsmodels_round(numeric("logistic")) for _ in range(3))
    seconds = median(
        command(folder, "run", SAMPLES / "cohort.csv", SAMPLES / "procedure.toml", "--jobs", 2)[0]
        for _ in range(3)
    )
    yield (
        "A default run with both PDFs, over the statsmodels loop's 1,000 rounds",
        f"{seconds:.1f} s / {loop:.1f} s",
        f"{seconds / loop:.2f}",
    )
    yield (
        "The sample paper with its cohort and both PDFs",
        f"{command(folder, 'paper', SAMPLES / 'paper.toml', '--cohort', SAMPLES / 'clinic.csv')[0]:.0f} s",
        "",
    )


def cores_part(folder):
    procedure = tomllib.loads((SAMPLES / "procedure.toml").read_text(encoding="utf-8")) | {
        "validation": {"rounds": 40_000, "compare": []}
    }
    one, two = (
        command(
            folder, "run", SAMPLES / "cohort.csv", written(folder, procedure), "--no-pdf", "--jobs", jobs
        )[0]
        for jobs in (1, 2)
    )
    yield "40,000 rounds on one core, over two", f"{one:.1f} s / {two:.1f} s", f"{one / two:.2f}"


def size_part(folder):
    world, seconds = World("", 8, SCREEN_AND_BACKWARD), {}
    for rows, rounds in ((20_000, 200), (200_000, 200), (200_000, 20), (1_000_000, 20)):
        world.draw(rows, np.random.default_rng(1)).drop(columns="risk").to_csv(
            cohort := folder / "large.csv", index=False, float_format="%.2f"
        )
        procedure = written(folder, world.procedure(rounds=rounds, compare=[]))
        seconds[rows, rounds], peak = command(folder, "run", cohort, procedure, "--no-pdf", "--jobs", 1)
        ratio = f"{seconds[rows, rounds] / seconds[20_000, 200]:.1f}" if rounds == 200 else ""
        yield (
            f"{rows:,} rows, {rounds} rounds, one core",
            f"{seconds[rows, rounds]:.1f} s, {peak:,.0f} MiB",
            ratio,
        )


def gusto_part(folder, cohort):
    procedure = tomllib.loads(auditor.init(cohort, "day30", event="dead")) | {"steps": SCREEN_AND_BACKWARD}
    procedure["predictors"]["candidates"] = [
        it for it in procedure["predictors"]["candidates"] if it != "region"
    ]
    seconds, peak = command(folder, "run", cohort, written(folder, procedure), "--jobs", 2)
    yield "GUSTO-I, 40,830 rows: a default run with both PDFs", f"{seconds:.0f} s, {peak:,.0f} MiB", ""


def main():
    parts = {"rounds": rounds_part, "whole": whole_part, "cores": cores_part, "size": size_part}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument(
        "--gusto", metavar="FILE", help="all 40,830 GUSTO-I patients, as docs/study.md describes"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for name in given.parts for row in parts[name](Path(scratch))]
        rows += gusto_part(Path(scratch), given.gusto) if given.gusto else []
    print(markdown(["Measure", "Result", "Ratio"], rows))


if __name__ == "__main__":
    main()
