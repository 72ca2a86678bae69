"""Corrected rates with weights and sessions, on simulated traffic with a known truth.

python -m calibration.weights --runs 1000

With R's survey package at hand (Rscript on the PATH), it also sets one sample beside that.
"""

import argparse
import io
import shutil
import subprocess
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

import judgebias
from benchmarks.harness import print_header, print_row
from calibration.graders import holds, kept, table_of
from judgebias.commands.estimate.calculation import estimate
from judgebias.commands.estimate.options import Options

SESSION = 20
SENSITIVITY, SPECIFICITY = 0.95, 0.70
SURVEY = """
suppressMessages(library(survey))
rows <- read.csv(file("stdin"))
whole <- svydesign(~session_id, weights = ~sample_weight, data = rows)
regressed <- function(w, rows) {
  fit <- lm(human ~ score + log(sample_weight), cbind(rows, w), weights = w)
  weighted.mean(predict(fit, rows), w)
}
found <- list(svymean(~score, whole), svymean(~human, whole, na.rm = TRUE),
              withReplicates(as.svrepdesign(whole, type = "JK1"), regressed))
for (one in found) cat(coef(one), confint(one), "\\n")
"""


@dataclass(frozen=True)
class Traffic:
    name: str
    weights: tuple[float, ...] = tuple(range(1, 21))
    """Each is as common in the table as any other."""
    lightest: float = 0.55
    """The pass rate at a weight of 1. It is 90% at 20."""
    by_row: bool = False
    """Whether each row has a weight of its own, and not its session's."""

    def rate_at(self, weight):
        return self.lightest + (0.9 - self.lightest) * (np.asarray(weight) - 1) / 19

    @property
    def rate(self):
        return float(np.average(self.rate_at(self.weights), weights=self.weights))

    @property
    def judged(self):
        return self.rate * SENSITIVITY + (1 - self.rate) * (1 - SPECIFICITY)

    def rows(self, rng, labels, way="random", sessions=200):
        """A session's rows fare alike, for people and for the judge."""
        session = np.arange(sessions * SESSION) // SESSION
        weight = rng.choice(self.weights, len(session))
        weight = weight if self.by_row else weight[session]

        def chance():
            own = np.sqrt(0.75) * rng.normal(size=len(session))
            return ndtr(0.5 * rng.normal(size=sessions)[session] + own)

        truth = chance() < self.rate_at(weight)
        score = chance() < np.where(truth, SENSITIVITY, 1 - SPECIFICITY)
        if way == "sessions":
            is_drawn = np.isin(session, rng.permutation(sessions)[: labels // SESSION])
            human = np.where(is_drawn, truth, np.nan)
        else:
            human = kept(rng, truth, score, labels, way)
        columns = {"session_id": session, "sample_weight": weight, "score": 1 * score}
        return pd.DataFrame(columns | {"human": human})


WORLDS = (
    Traffic("weights 1 to 20 that go with the grade"),
    Traffic("weights 1 to 20 that do not", lightest=0.9),
    Traffic("a weight for each row", by_row=True),
    Traffic("weights of 1 and 20", weights=(1,) * 7 + (20,) * 3),
)


def as_table(rows, *, ignoring=False):
    table = table_of(rows["score"].to_numpy(), rows["human"].to_numpy())
    if ignoring:
        return table
    cluster = (1 + rows["session_id"].to_numpy()).astype(np.uint64)
    return replace(table, cluster=cluster, weight=rows["sample_weight"].to_numpy(float))


def coverage(world, runs, rng, labels, way="random", *, ignoring=False):
    """Of the judge's rate and of people's."""
    found, chosen = [], Options(None, labels_chosen="random" if way == "sessions" else way)
    for _ in range(runs):
        table = as_table(world.rows(rng, labels, way), ignoring=ignoring)
        judged, people = estimate([table], [None], chosen).systems[0].steps
        found.append((holds(judged, world.judged), holds(people, world.rate)))
    return np.mean(found, axis=0)


def sample_for_survey():
    return WORLDS[0].rows(np.random.default_rng(0), 400)


def beside_survey():
    rows = sample_for_survey()
    command = ["Rscript", "-e", SURVEY]
    ran = subprocess.run(command, input=rows.to_csv(), capture_output=True, text=True, check=True)
    (one,) = judgebias.estimate(rows).systems
    ours = {"as judged": one.steps[0], "labels alone": one.labels_alone, "corrected": one.steps[1]}
    print_header("One sample", "Ours", "R's survey")
    for (name, figure), theirs in zip(
        ours.items(), np.loadtxt(io.StringIO(ran.stdout)), strict=True
    ):
        each = (figure.estimate, *figure.ci), theirs
        print_row(name, *("{:.4%} ({:.2%} to {:.2%})".format(*x) for x in each))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    ways = [(100, "random"), (300, "random"), (300, "by_verdict"), (600, "sessions")]
    titles = [f"{labels} {way.replace('_', ' ')}" for labels, way in ways]
    print_header("Traffic", "As judged", *titles, "300, both columns ignored")
    for seed, world in enumerate(WORLDS):
        rng = np.random.default_rng(seed)
        found = np.array([coverage(world, runs, rng, *way) for way in ways])
        ignored = coverage(world, runs // 4, rng, 300, ignoring=True)[1]
        print_row(world.name, *(f"{x:.1%}" for x in (found[:, 0].mean(), *found[:, 1], ignored)))
    if shutil.which("Rscript"):
        beside_survey()


if __name__ == "__main__":
    main()
