"""`trend` on simulated histories with a known truth.

python -m calibration.trend --runs 500
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.harness import print_header, print_row
from calibration.graders import holds, kept, table_of
from judgebias.commands.trend.calculation import trend
from judgebias.commands.trend.options import Options
from judgebias.model.periods import Period
from judgebias.table.history import PeriodRows
from judgebias.table.verdict_table import Table

WEEKS, LABELS = 12, 210


@dataclass(frozen=True)
class Week:
    rate: float = 0.85
    sensitivity: float = 0.95
    specificity: float = 0.70
    session: int = 1
    """Rows in each, which fare alike for people and for the judge."""
    weighted: bool = False
    """Whether rows are kept with chances from 1 in 20 to all, the judge's fails more often."""

    def table(self, rng, rows, labels, first=0):
        """`first` numbers its first item."""
        drawn = rows * (8 if self.weighted else 1)
        session = np.arange(drawn) // self.session
        shared = 0.55 * (self.session > 1)

        def chance():
            own = np.sqrt(1 - shared**2) * rng.normal(size=drawn)
            return ndtr(shared * rng.normal(size=drawn)[session] + own)

        truth = chance() < self.rate
        score = chance() < np.where(truth, self.sensitivity, 1 - self.specificity)
        weight = None
        if self.weighted:
            # Whole sessions are kept, by how many of their rows the judge fails.
            fails = np.bincount(session, ~score) / self.session
            weight = np.clip(
                np.round(20 * np.exp(-7 * fails) + rng.integers(0, 3, len(fails))), 1, 20
            )
            at = np.flatnonzero((rng.random(len(weight)) * weight < 1)[session])
            truth, score, session, weight = truth[at], score[at], session[at], weight[session[at]]
        human = kept(rng, truth, score, labels, "random")
        table = table_of(score, human, first + np.arange(len(truth)))
        cluster = (1 + first + session).astype(np.uint64) if self.session > 1 else None
        return replace(table, cluster=cluster, weight=weight)


QUIET = Week()
UNSEEN_FALL = Week(0.73, 0.95, 1 - (0.8525 - 0.73 * 0.95) / 0.27)
LENIENT = Week(0.85, 0.995, 1 - (0.9725 - 0.85 * 0.995) / 0.15)
TRAFFIC = Week(session=20, weighted=True)


def followed(*metrics, **options):
    """Each metric is a table for each period."""
    periods = [Period(f"p{number}", f"in p{number}") for number in range(len(metrics[0]))]
    history = [
        [
            PeriodRows(period, replace(table, reading=replace(table.reading, metric=f"m{m}")), None)
            for period, table in zip(periods, tables, strict=False)
        ]
        for m, tables in enumerate(metrics)
    ]
    return trend(history, periods, Options(None, over="period", **options)).periods


def weeks(rng, worlds, rows=2100, labels=LABELS):
    return [one.table(rng, rows, labels, number * 10**6) for number, one in enumerate(worlds)]


def alarms(periods, *statuses):
    return any(one.status in (statuses or ("drop", "rise")) for one in periods)


def changed(world, runs, rng, at=None, before=QUIET):
    """With a change from week `at`, by default any of the 2nd to the 12th."""
    found = []
    for _ in range(runs):
        first = rng.integers(1, WEEKS) if at is None else at - 1
        periods = followed(weeks(rng, [before] * first + [world] * (WEEKS - first)))
        one = periods[first]
        found.append(
            (
                one.status == "drop",
                one.judge_moved,
                alarms(periods, "rise"),
                holds(one.change, world.rate - before.rate),
            )
        )
    return np.mean(found, axis=0)


def quiet(world, runs, rng, count=WEEKS, labels=LABELS, rows=2100):
    found = []
    for _ in range(runs):
        periods = followed(weeks(rng, [world] * count, rows, labels))
        covered = np.mean([holds(one.change, 0) for one in periods[1:]])
        clear = np.mean([one.status == "clear" for one in periods[1:]])
        found.append((alarms(periods), any(x.judge_moved for x in periods), covered, clear))
    return np.mean(found, axis=0)


def nightly(runs, rng, count=WEEKS):
    """The share of quiet histories with an alarm on any night, as each week's days come in."""
    alarmed = 0
    for _ in range(runs):
        days = [QUIET.table(rng, 300, 30, 300 * day) for day in range(7 * count)]
        whole = [Table.concatenate(days[day : day + 7]) for day in range(0, len(days), 7)]
        alarmed += any(
            alarms(followed([*whole[: day // 7], Table.concatenate(days[day - day % 7 : day + 1])]))
            for day in range(7, len(days))
        )
    return alarmed / runs


def releases(rng, items=300, fall=0.0, at=7, flips=0.3, added=0):
    """Ten runs of one test set. `added` hard items join it from release `at`."""
    ease = rng.normal(size=items + added) - 1.5 * (np.arange(items + added) >= items)
    tables = []
    for number in range(1, 11):
        size = items + added * (number >= at)
        merit = np.sqrt(1 - flips**2) * ease[:size] + flips * rng.normal(size=size)
        score = merit > -ndtri(0.85 - fall * (number >= at))
        tables.append(table_of(score, np.full(size, np.nan)))
    return tables


def regression(runs, rng, **how):
    """Three criteria, of which the second may fall in the seventh release."""
    found = []
    steady = how | {"fall": 0.0}
    for _ in range(runs):
        periods = followed(*(releases(rng, **each) for each in (steady, how, steady)))
        (one,) = (x for x in periods if (x.period, x.metric) == ("p6", "m1"))
        # A drop that is found late is no false alarm.
        fallen = [x for x in periods[18:] if x.metric == "m1" and x.status == "drop"]
        others = [x for x in periods if not (how.get("fall") and x in fallen)]
        found.append((one.status == "drop", alarms(others), holds(one.change, -how.get("fall", 0))))
    return np.mean(found, axis=0)


def quiet_histories(runs):
    print_header("Nothing changes", "A drop or rise", "`judge_moved`", "`change` covers", "Clear")
    histories = {
        "12 weeks of 210 labels": (QUIET, 1, {}),
        "The same with weights and sessions of 20": (TRAFFIC, 1, {}),
        "The same with 98% passing": (Week(0.98), 1, {}),
        "52 weeks of 210 labels": (QUIET, 4, {"count": 52}),
        "60 days of 30 labels": (QUIET, 4, {"count": 60, "labels": 30, "rows": 300}),
        "52 weeks without labels": (TRAFFIC, 2, {"count": 52, "labels": 0}),
    }
    for seed, (name, (world, fewer, how)) in enumerate(histories.items()):
        found = quiet(world, runs // fewer, np.random.default_rng(seed), **how)
        print_row(name, *(f"{share:.1%}" for share in found))


def each_night(runs):
    found = nightly(runs // 5, np.random.default_rng(10))
    print(f"12 quiet weeks, looked at on each of 77 nights: an alarm in {found:.1%}")


def changes(runs):
    print_header("From one week on", "`drop`", "`judge_moved`", "Any `rise`", "`change` covers")
    histories = {
        "An unseen fall of 12 points, in week 7": (UNSEEN_FALL, 7),
        "The same in week 2": (UNSEEN_FALL, 2),
        "The same in week 12": (UNSEEN_FALL, 12),
        "The same in any of weeks 2 to 12": (UNSEEN_FALL, None),
        "A judge 12 points more lenient, in week 7": (LENIENT, 7),
        "The same in any of weeks 2 to 12 ": (LENIENT, None),
    }
    for seed, (name, (world, at)) in enumerate(histories.items(), 20):
        found = changed(world, runs, np.random.default_rng(seed), at)
        print_row(name.strip(), *(f"{share:.1%}" for share in found))


def test_sets(runs):
    print_header("Ten releases, three criteria", "`drop` there", "A false alarm", "`change` covers")
    histories = {
        "300 items, no change": {},
        "50 items that nearly always fare alike": {"items": 50, "flips": 0.1},
        "100 hard items join in the seventh": {"added": 100},
        "One criterion falls by 5 points": {"fall": 0.05},
        "By 10 points": {"fall": 0.1},
    }
    for seed, (name, how) in enumerate(histories.items(), 30):
        found = regression(runs, np.random.default_rng(seed), **how)
        print_row(name, *(f"{share:.1%}" for share in found))


PARTS = {part.__name__: part for part in (changes, quiet_histories, each_night, test_sets)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--part", choices=PARTS, action="append")
    given = parser.parse_args()
    for name in given.part or PARTS:
        PARTS[name](given.runs)


if __name__ == "__main__":
    main()
