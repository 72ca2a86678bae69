"""Each period's figures as `estimate` gives them, and how they have moved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from judgebias import evidence
from judgebias.commands.estimate import calculation as estimating
from judgebias.commands.estimate.calculation.criterion import Criterion
from judgebias.commands.estimate.options import Options as EstimateOptions
from judgebias.commands.estimate.result import Estimation
from judgebias.commands.trend import notices
from judgebias.commands.trend.calculation.links import Links, recurring_in
from judgebias.commands.trend.calculation.runs import MISSED_FOR, Run, Runs
from judgebias.commands.trend.calculation.series import Rules, Seen, Series
from judgebias.commands.trend.calculation.strata import by_age, each_as_a_system, stratified
from judgebias.commands.trend.options import Options
from judgebias.commands.trend.result import Found, PeriodEstimate, Trend
from judgebias.evidence import Graded, GradedTable
from judgebias.evidence.notices import unknown_name
from judgebias.evidence.predictors import to_lend
from judgebias.evidence.sample import Checked
from judgebias.evidence.tables import MOST_LEFT_OUT, grade_together
from judgebias.model.notices import OF_LABELS, DoubtName, Notice, doubts_among
from judgebias.model.periods import Period
from judgebias.model.results import CallCount, Claim, Decision
from judgebias.stats.sequential import share_of_look
from judgebias.table.columns import Ints
from judgebias.table.history import PeriodRows
from judgebias.table.pairing.tally import total_calls

UNMEASURED = Claim("inconclusive", ("unmeasured",))


@dataclass(frozen=True)
class _Followed:
    periods: list[PeriodEstimate]
    found: list[Found]
    calls: list[CallCount]
    judges: list[str]


def trend(
    metrics: Sequence[Sequence[PeriodRows]], periods: Sequence[Period], options: Options
) -> Trend:
    names = [_series_in(rows, options.system) for rows in metrics]
    if options.system is not None and not any(names):
        systems = {n: None for rows in metrics for x in rows for n in x.table.a.system.counts()}
        raise unknown_name("system", options.system, tuple(systems))
    parts = [
        _follow(rows, series, sum(map(len, names)), options)
        for rows, series in zip(metrics, names, strict=True)
        if series
    ]
    place = {period.name: at for at, period in enumerate(periods)}
    every = sorted((one for x in parts for one in x.periods), key=lambda one: place[one.period])
    latest = periods[-1] if options.system is None else periods[place[every[-1].period]]
    found = [one for part in parts for one in part.found]
    found += _left_behind(every, latest, periods)
    found += _newcomers(every, periods)
    return Trend(
        calls=total_calls(calls for part in parts for calls in part.calls),
        confidence=options.confidence,
        notices=notices.gathered(found, latest.name),
        found=tuple(found),
        over=str(options.over),
        every=options.every,
        judges=tuple(dict.fromkeys(judge for part in parts for judge in part.judges)),
        latest=latest.name,
        periods=tuple(every),
        tolerance=options.tolerance,
        trust_judge=options.trust_judge,
    )


def _series_in(periods: Sequence[PeriodRows], system: str | None) -> list[str]:
    """Where no period has two systems, they are one product that was renamed."""
    each = [one.table.a.system.counts() for one in periods]
    names = sorted({name for counts in each for name in counts})
    if system is not None:
        return [system] if system in names else []
    return names if max(map(len, each)) > 1 else [""]


def _follow(
    periods: Sequence[PeriodRows], names: Sequence[str], in_all: int, options: Options
) -> _Followed:
    if options.system is not None:
        periods = [one for one in periods if options.system in one.table.a.system.counts()]
    read = list(grade_together([x.table for x in periods], [x.reference for x in periods]))
    runs = _runs(read, names)
    is_a_test_set = any(one.paired for each in runs for one in each.values())
    read = list(by_age(read)) if is_a_test_set else read
    samples = _samples(periods, read, in_all, options)
    read = [replace(one, judges=list(map(stratified, one.judges))) for one in read]
    links = Links.of(read, is_a_test_set=is_a_test_set)
    rules = Rules(
        scale=periods[0].table.reading.scale,
        confidence=options.confidence,
        tolerance=options.tolerance,
        series=in_all,
        trust_judge=options.trust_judge,
        same_answers=options.same_answers,
        recurring=len(links.recurring),
    )
    asked = EstimateOptions(
        None,
        system=options.system,
        labels_chosen=options.labels_chosen,
        confidence=options.confidence,
    )
    series = {name: Series(name, rules) for name in names}
    done, earlier = _Followed([], [], [], []), None
    for at, rows in enumerate(periods):
        places = links.places(at)
        lent = earlier and links.in_codes_of(places, earlier)
        criterion = Criterion(
            rows.table, rows.reference, read[at], asked, sample=samples[at], earlier=lent
        )
        figures, whole = criterion.estimation(), criterion.graded
        doubts = doubts_among(figures.notices)
        is_sound = not any(one.code in OF_LABELS and not one.choices for one in doubts)
        is_used = any(one.basis == "labels" for one in figures.systems)
        scores = sum(map(len, read[at].judges))
        judges = {one.judge: len(one) / scores for one in read[at].judges}
        said = [*rows.notices, *figures.notices]
        for system in sorted(figures.systems, key=lambda one: one.system):
            own = series.get(system.system) or series[""]
            part, means = criterion.parts[system.system], criterion.means[system.system]
            recurring, run = recurring_in(part, whole, places), runs[at][own.name]
            one = own.follow(
                Seen(rows.period, system, part, means, recurring, judges, run, is_sound)
            )
            if rows is periods[-1] and not (system.by_people or one.unreached > MOST_LEFT_OUT):
                one = replace(one, labels_needed=own.labels_needed())
            said += _about(one, run, is_explained=bool(doubts_among(rows.notices)))
            done.periods.append(one)
        metric = rows.table.reading.metric
        done.found.extend(Found(notice, rows.period, metric, is_used) for notice in said)
        done.calls.append(figures.calls)
        done.judges.extend(figures.judges)
        if is_used and is_sound and criterion.chosen_as != "by_label":
            earlier = to_lend(_in_places(whole, places), earlier)
    return done


def _runs(read: Sequence[GradedTable], names: Sequence[str]) -> list[dict[str, Run]]:
    """For each period, by series."""
    followed, found = {name: Runs() for name in names}, []
    for one in read:
        whole = evidence.mean_of_judges(one.judges)
        parts = {"": whole} if "" in followed else dict(whole.split(whole.side.system))
        found.append({n: x.follow(parts[n], one.table) for n, x in followed.items() if n in parts})
    return found


def _about(one: PeriodEstimate, run: Run, *, is_explained: bool) -> Iterator[Notice]:
    if run.lacking > MOST_LEFT_OUT:
        yield notices.items_gone(run.lacking)
    if one.has_old_labels:
        yield notices.OLD_LABELS
    if one.unreached > MOST_LEFT_OUT and not is_explained:
        yield notices.unlabelled(one.unreached)


def _in_places(rows: Graded, places: Ints) -> Graded:
    labelled = rows.compared()
    return replace(labelled, cluster=places[labelled.cluster])


def _samples(
    periods: Sequence[PeriodRows], read: Sequence[GradedTable], in_all: int, options: Options
) -> list[Checked]:
    """All periods share one chance that random labels are doubted."""

    def check(number: int) -> Checked:
        return evidence.check_sample(
            [each_as_a_system(one) for one in read[number].judges],
            evidence.declared(options.labels_chosen, periods[number].reference),
            round(in_all / share_of_look(number)),
        )

    with ThreadPoolExecutor(2) as threads:  # This takes as long as all the figures do.
        checked = list(threads.map(check, range(len(periods))))
    # Equally many passes and fails are chance in one period, and a design only in most.
    is_even = [one.lean is not None and one.lean.lean == "even" for one in checked]
    if 2 * sum(is_even) > sum(any(x.label_count for x in one.judges) for one in read):
        return checked
    return [replace(x, lean=None) if even else x for x, even in zip(checked, is_even, strict=True)]


def _left_behind(
    every: Sequence[PeriodEstimate], latest: Period, periods: Sequence[Period]
) -> Iterator[Found]:
    """What a recent period has, and the last one lacks."""
    recent = {period.name for period in periods[-1 - MISSED_FOR :]} | {latest.name}
    now = {(one.metric, one.series) for one in every if one.period == periods[-1].name}
    lacking = {(x.metric, x.series): x for x in every if x.period in recent}
    for key, one in lacking.items():
        if key not in now:
            yield Found(notices.not_judged(one.series, one.period), latest, one.metric)


def _newcomers(every: Sequence[PeriodEstimate], periods: Sequence[Period]) -> Iterator[Found]:
    first = {one.series: one.period for one in reversed(every)}
    for period in periods:
        names = [name for name, since in first.items() if since == period.name != every[0].period]
        if names:
            yield Found(notices.new_systems(names), period, "")


def held_to(record: Trend, bars: Mapping[str, float], on_drop: bool, trust_judge: bool) -> Trend:
    """The latest period against each metric's bar, and against the periods before it."""
    held = {}
    for one, barred in zip(
        record.now(), estimating.held_to(latest_of(record), bars, trust_judge).systems, strict=True
    ):
        claim = _no_drop(one, trust_judge or one.by_people) if on_drop else None
        held[id(one)] = replace(PeriodEstimate(**vars(barred)), drop_claim=claim)
    for *earlier, last in record.series():
        # A week's last labels come in when the next has begun, and a drop must not slip by then.
        is_unsettled = id(last) in held and last.open and last.status == "inconclusive"
        for one in earlier[-1:]:
            fails = on_drop and is_unsettled and one.status == "drop"
            held[id(one)] = replace(one, drop_claim=Claim("worse") if fails else None)
    periods = tuple(held.get(id(one), one) for one in record.periods)
    return replace(record, periods=periods, trust_judge=trust_judge)


def latest_of(record: Trend) -> Estimation:
    """As `estimate` would have it."""
    return Estimation(
        calls=record.calls,
        confidence=record.confidence,
        judges=record.judges,
        systems=tuple(record.now()),
        trust_judge=record.trust_judge,
    )


def _no_drop(one: PeriodEstimate, trust_judge: bool) -> Claim:
    """The judge's word can show a drop, but rules one out only if the judge is trusted."""
    if one.move is None:
        return Claim("inconclusive", ("judges",)) if one.new_judge else UNMEASURED
    decisions: dict[str, Decision] = {"drop": "worse", "inconclusive": "inconclusive"}
    decision = decisions.get(one.move.status, "better")
    doubts: list[DoubtName] = []
    if one.compared_by == "judge" and not trust_judge:
        doubts.append("no_labels")
    if one.not_as_chosen:
        doubts.append("labels")
    if decision == "worse" or not doubts:
        return Claim(decision)
    return Claim("inconclusive", tuple(doubts))


def maybe_stale(record: Trend) -> Iterator[Notice]:
    return estimating.maybe_stale(latest_of(record))
