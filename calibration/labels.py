"""How many labels a corrected figure takes on real tables, beside ppi_py, and how it covers.

    python -m calibration.labels FOLDER --runs 1000

FOLDER holds graded/, hanna/ and llmbar/. Widths come from random labels on the tables
as they are. For coverage, each run also resamples the items, and the truth is the whole table's.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.harness import print_header, print_row
from judgebias import evidence
from judgebias.commands.label.calculation.sampling import draw_responses
from judgebias.evidence.correction import labels_mean, people_mean
from judgebias.evidence.difference import people_difference
from judgebias.evidence.predictors import with_scores, with_verdicts
from judgebias.model.grading import FEWEST_LABELS
from judgebias.stats.mover import difference
from judgebias.stats.sequential import FIRST_LOOK
from judgebias.table.pairing import between, pair_up
from judgebias.workflow.loading import load
from simulators.raters import labelled_on, resampled, some_of, voted, votes_on

ONCE = evidence.Coverage()
FILES = {
    "nq301": ("graded/nq301.parquet", {}),
    "xstest": ("graded/xstest.parquet", {}),
    "llmbar": ("llmbar/verdicts.parquet", {}),
    "summeval, coherence": ("graded/summeval.parquet", {"metric": "coherence"}),
    "summeval, consistency": ("graded/summeval.parquet", {"metric": "consistency"}),
    "hanna": ("hanna/scores.csv", {}),
}


def read(folder, name):
    file, options = FILES[name]
    return load(Path(folder, file), corrects=True, **options).single()


def systems_of(table):
    return list(table.a.system.counts()) if table.pointwise else [None]


def graded(table, reference=None):
    """Every system's rows with all that predicts their labels, as the commands have them."""
    judges = evidence.grade(table, reference).judges
    whole = evidence.mean_of_judges(judges)
    if table.pointwise:
        return with_scores(whole, judges)
    return with_verdicts(replace(whole, win_share=whole.score), pair_up(table).judges)


def rows_of(whole, system):
    return whole if system is None else whole.take(whole.side.system.equals(system))


def ours(rows, level=ONCE):
    return people_mean(rows, "random", level).ends


def mean_of_judges(rows, level=ONCE):
    return ours(replace(rows, predictors=None), level)


def alone(rows):
    return labels_mean(rows, ONCE).ends


def ppi_py(rows, judge=None):
    """PPI++, given the mean of the judges or one of them."""
    from ppi_py import ppi_mean_ci

    scores = rows.score if judge is None else rows.predictors.opinions[judge].on(rows.index)
    scores, known = np.nan_to_num(scores, nan=np.nanmean(scores)), ~np.isnan(rows.label)
    return tuple(
        np.ravel(ppi_mean_ci(rows.label[known], scores[known], scores[~known], alpha=0.05))
    )


def one_system(table, method, labels, run, rng, earlier=0):
    """`earlier` is how many labels another system has."""
    names = systems_of(table)
    system = names[run % len(names)]
    rows = some_of(table, system, labels, rng)
    if earlier:
        rows |= some_of(table, rng.choice([name for name in names if name != system]), earlier, rng)
    return method(rows_of(graded(labelled_on(table, rows)), system))


def rate(table, run):
    names = systems_of(table)
    return np.nanmean(rows_of(graded(table), names[run % len(names)]).label)


def matchup(table, run):
    """Two systems, on the items that both answered."""
    pairs = list(combinations(systems_of(table), 2))
    two = pairs[run % len(pairs)]
    items = (table.item[table.a.system.equals(name)] for name in two)
    return between(table, two).take(np.isin(between(table, two).item, np.intersect1d(*items))), two


def drawn_apart(table, method, labels, run, rng):
    table, two = matchup(table, run)
    rows = some_of(table, two[0], labels // 2, rng) | some_of(table, two[1], labels // 2, rng)
    whole = graded(labelled_on(table, rows))
    return method(*(rows_of(whole, name) for name in two))


def drawn_together(table, method, labels, run, rng):
    """As `label --max-drop` draws."""
    table, two = matchup(table, run)
    sample = draw_responses([table], labels, int(rng.integers(10**9)), two, difference=True)
    whole = graded(*voted(table, votes_on(sample, table)))
    return method(*(rows_of(whole, name) for name in two))


def true_difference(table, run):
    table, two = matchup(table, run)
    new, old = (rows_of(graded(table), name).label.mean() for name in two)
    return new - old


def our_difference(new, old):
    return people_difference(new, old, "random", ONCE).ends


def plain_difference(new, old):
    return difference(labels_mean(new, ONCE), labels_mean(old, ONCE)).ends


def corrected_difference(new, old):
    each = (people_mean(replace(rows, predictors=None), "random", ONCE) for rows in (new, old))
    return difference(*each).ends


def ppi_py_difference(new, old):
    """PPI++ on each task's difference, where both answers have a label."""
    new, old = (rows.take(np.argsort(rows.task)) for rows in (new, old))
    return ppi_py(replace(new, score=new.score - old.score, label=new.label - old.label))


def same_items(table, method, labels, run, rng):
    table, two = matchup(table, run)
    items = rng.choice(np.unique(table.item), labels // 2, replace=False)
    whole = graded(labelled_on(table, np.isin(table.item, items)))
    return method(*(rows_of(whole, name) for name in two))


def width(study, table, method, labels, runs):
    rng = np.random.default_rng(labels)
    return np.mean([np.ptp(study(table, method, labels, run, rng)) for run in range(runs)])


def labels_for(target, study, table, method, near, runs):
    """The labels that give this mean width, on the line through two counts on a log scale."""
    counts = [2 * round(near * 0.42), 2 * round(near * 0.58)]
    widths = [width(study, table, method, count, runs) for count in counts]
    return round(np.exp(np.polyval(np.polyfit(np.log(widths), np.log(counts), 1), np.log(target))))


def coverage(study, truth, table, method, labels, runs):
    rng, truths = np.random.default_rng(1), [truth(table, run) for run in range(min(runs, 660))]
    held = []
    for run in range(runs):
        low, high = study(resampled(table, rng), method, labels, run % 660, rng)
        held.append(low <= truths[run % 660] <= high)
    return np.mean(held)


def row(name, cells, runs):
    """Each cell has a width to reach, a study, its truth, a table, a method and a first guess."""
    shown = []
    for target, study, truth, table, method, near in cells:
        needed = labels_for(target, study, table, method, near, runs)
        shown.append(f"{needed} ({coverage(study, truth, table, method, needed, runs):.1%})")
    print_row(name, *shown)


def best_judge(table):
    whole = graded(table)
    scores = [np.nan_to_num(one.on(whole.index), nan=0.5) for one in whole.predictors.opinions]
    return int(np.argmax([np.corrcoef(one, whole.label)[0, 1] for one in scores]))


def for_one_system(tables, runs):
    print_header("Labels for the width of 100 alone (coverage)", *tables)
    wide = {name: width(one_system, table, alone, 100, runs) for name, table in tables.items()}

    def line(title, method, near, study=one_system, names=tuple(tables)):
        cells = [(wide[n], study, rate, tables[n], method(tables[n]), near) for n in names]
        row(title, cells, runs)

    line("judgebias, all judges", lambda _: ours, 54)
    for count, said in (100, "100 labels on"), (10**6, "all of"):
        study = partial(one_system, earlier=count)
        line(f"And {said} another system", lambda _: ours, 48, study, ("nq301", "xstest"))
    line("The mean of the judges alone", lambda _: mean_of_judges, 74)
    line("ppi_py, the mean of the judges", lambda _: ppi_py, 74)
    line("ppi_py, the best judge in hindsight", lambda t: partial(ppi_py, judge=best_judge(t)), 64)


def for_a_difference(tables, runs):
    print_header("Labels for the width of 200 drawn apart (coverage)", *tables)
    wide = {
        n: width(drawn_apart, table, plain_difference, 200, runs) for n, table in tables.items()
    }
    for title, study, method, near in [
        ("judgebias, as `label --max-drop` draws", drawn_together, our_difference, 72),
        ("Drawn apart, each corrected by the judges' mean", drawn_apart, corrected_difference, 130),
        ("ppi_py, on the same items", same_items, ppi_py_difference, 90),
    ]:
        row(
            title,
            [(wide[n], study, true_difference, t, method, near) for n, t in tables.items()],
            runs,
        )


def until_decided(rows, bar, method, level, rng, budget=300):
    """The labels at which the interval leaves the bar, and whether it does.

    There is a look after every label from the 30th, but for those that are too far to decide.
    """
    order, count = rng.permutation(len(rows)), FIRST_LOOK if level.budget else FEWEST_LABELS
    while count <= budget:
        label = np.full(len(rows), np.nan)
        label[order[:count]] = rows.label[order[:count]]
        low, high = method(replace(rows, label=label, reference=None), level)
        if (margin := min(bar - low, high - bar)) < 0:
            return count, True
        count += max(int(2 * margin * count), 1)
    return budget, False


def looking_again(tables, runs):
    print_header("Mean labels to clear a bar 10 points below (decided at the bar)", *tables)
    for title, method, level in [
        ("A budget of 300", ours, evidence.Coverage(budget=300)),
        ("`--sequential`", ours, evidence.Coverage(sequential=True)),
        ("`--sequential`, the judges' mean", mean_of_judges, evidence.Coverage(sequential=True)),
    ]:
        cells = []
        for table in tables.values():
            rng, names, spent, wrong = np.random.default_rng(2), systems_of(table), [], []
            for run in range(runs):
                system = names[run % len(names)]
                own = table.take(table.a.system.equals(system)) if system else table
                rows, truth = graded(resampled(own, rng)), rate(own, 0)
                spent.append(until_decided(rows, truth - 0.1, method, level, rng)[0])
                wrong.append(until_decided(rows, truth, method, level, rng)[1])
            cells.append(f"{np.mean(spent):.0f} ({np.mean(wrong):.1%})")
        print_row(title, *cells)


def on_scales(tables, runs):
    print_header(
        "50 labels on a scale", "Width against the judges' mean", "Coverage", "Its coverage"
    )
    for name, table in tables.items():
        ratio = width(one_system, table, ours, 50, runs)
        ratio /= width(one_system, table, mean_of_judges, 50, runs)
        held = (coverage(one_system, rate, table, m, 50, runs) for m in (ours, mean_of_judges))
        print_row(name, f"{ratio:.2f}", *(f"{share:.1%}" for share in held))


PARTS = {
    "one": (for_one_system, ("nq301", "xstest", "llmbar")),
    "difference": (for_a_difference, ("nq301", "xstest")),
    "looks": (looking_again, ("nq301", "xstest", "llmbar")),
    "scales": (on_scales, ("summeval, coherence", "summeval, consistency", "hanna")),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    for study, names in (PARTS[part] for part in options.only or PARTS):
        study({name: read(options.folder, name) for name in names}, options.runs)


if __name__ == "__main__":
    main()
