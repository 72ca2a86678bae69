"""From the options, and from the labelling so far, to what people are asked."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

from judgebias.commands.compare.calculation.coverage import hardly_shared
from judgebias.commands.label import notices as say
from judgebias.commands.label.calculation.alike import look_alike, same_texts
from judgebias.commands.label.calculation.blinding import blind
from judgebias.commands.label.calculation.sampling import draw_pairs, draw_responses
from judgebias.commands.label.earlier import systems_asked
from judgebias.commands.label.options import Options
from judgebias.commands.label.result import Form
from judgebias.commands.label.shown import check_shown
from judgebias.judge.specs import parse_scale
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.survey import Survey
from judgebias.model.text import Option, fill
from judgebias.model.votes import (
    HIDDEN,
    BlindUnit,
    Drawn,
    EarlierPage,
    GradedCriterion,
    PageSample,
    PageSettings,
)
from judgebias.read.layout.prompt import ROWS_LOOKED_AT, likely_prompt_in
from judgebias.read.reduce.systems import names_in
from judgebias.read.spellings import worth
from judgebias.stats.sequential import FIRST_LOOK
from judgebias.table.pairing import score_up
from judgebias.table.verdict_table import Record
from judgebias.table.votes.blanks import shows_nothing
from judgebias.table.votes.criteria import criterion_of
from judgebias.table.votes.steps import steps_of
from judgebias.workflow.loading import Loaded


def systems_in(loaded: Loaded) -> set[str]:
    return {name for table in loaded.tables for name in names_in(table, judged=True)}


def has_arms(loaded: Loaded, survey: Survey) -> bool:
    """Whether people grade two systems that answered different items, as in an A/B test."""
    two = _named(survey.settings) or sorted(systems_in(loaded))
    if len(two) != 2 or not survey.criteria or survey.sample.draw.chosen == "by_difference":
        return False
    scores = score_up(next(table for table in loaded.tables if table.pointwise))
    return hardly_shared(scores, (two[0], two[1])) is not None


def survey_of(
    loaded: Loaded, options: Options, given: PageSettings, earlier: EarlierPage | None, form: Form
) -> tuple[Survey, list[Notice]]:
    given, names = _with_baseline(given, options, loaded), systems_in(loaded)
    single, notices = _is_single(loaded, given, options), list[Notice]()
    if earlier and earlier.single != single:
        if _may_stay_single(earlier, options):
            single, notices = True, [say.still_single()] if given.baseline else []
        else:
            notices, earlier = [say.other_kind(earlier.single)], None
    settings, carried = _continued(given, earlier, form)
    notices += carried

    draw = _responses(loaded, options, settings, earlier) if single else _pairs(loaded, settings)
    sample, show = draw(options.sample, skip_identical=True), settings.show or ()
    criteria = _criteria(loaded, settings, notices) if single else []
    skipped = _skipped(loaded, sample, settings)
    records = _records(loaded, [*sample.units, *skipped])
    # An analysis counts what was skipped as equal, which holds only if raters would see no more.
    if not all(look_alike(pair, records, show, single=single) for pair in skipped):
        sample = draw(options.sample, skip_identical=False)
        records = _records(loaded, sample.units)
    if blank := [one for one in sample.units if shows_nothing(one.places, records)]:
        item = records[blank[0].places[0].origin].roles.get("item")
        sources = loaded.tables[0].reading.sources
        raise say.nothing_to_read(sources, len(blank), len(sample.units), item)
    budget = _budget(sample, options, earlier)
    drawn = tuple(replace(one, steps=steps_of(one.places, records)) for one in sample.units)
    sample = replace(sample, draw=replace(sample.draw, budget=budget), units=drawn)
    if budget and FIRST_LOOK <= budget < len(sample.units):
        notices.append(say.past_the_budget(budget))

    notices += check_shown(records.values(), settings.show, names)
    units = tuple(blind(unit, records, show) for unit in sample.units)
    return Survey(sample, units, tuple(criteria), settings), [*notices, *_gaps(units, loaded)]


def _skipped(loaded: Loaded, sample: PageSample, settings: PageSettings) -> list[Drawn]:
    """Some of the pairs of answers that the draw takes for identical."""
    if not sample.draw.skips_identical:
        return []
    two = sorted(set(_named(settings)) or systems_in(loaded))
    pointwise = any(table.pointwise for table in loaded.tables)
    tables = [table for table in loaded.tables if table.pointwise == pointwise]
    return same_texts(tables, two)


def _records(loaded: Loaded, units: Sequence[Drawn]) -> dict[int, Record]:
    origins = sorted({place.origin for unit in units for place in unit.places})
    return {record.origin: record for record in loaded.source.records(origins)}


def _named(settings: PageSettings) -> list[str]:
    return [name for name in (settings.system, settings.baseline) if name is not None]


def _with_baseline(given: PageSettings, options: Options, loaded: Loaded) -> PageSettings:
    """A gate that compares needs no name for the only other system, as in `compare`."""
    compares = options.max_drop is not None or not any(t.pointwise for t in loaded.tables)
    names = systems_in(loaded)
    if options.is_gated and compares and given.baseline is None and given.system in names:
        others = names - {given.system}
        return replace(given, baseline=others.pop()) if len(others) == 1 else given
    return given


def _is_single(loaded: Loaded, given: PageSettings, options: Options) -> bool:
    asked = [] if options.max_drop is None else [Option("max_drop")]
    asked += [] if given.scale is None else [Option("scale")]
    if given.labels_chosen == "by_verdict":
        asked.append(Option("labels_chosen", "by_verdict"))
    scored = [table for table in loaded.tables if table.pointwise]
    if not scored:
        if asked:
            said = "{} is for single responses, but the table has verdicts on pairs."
            raise InputError(fill(said, asked[0]))
        if given.system is not None and given.baseline is None:
            raise InputError("For pairs, ", Option("system"), " needs ", Option("baseline"), ".")
        return False
    if asked or given.baseline is not None:
        return bool(asked)
    return given.system is not None or len(scored) > 1 or len(systems_in(loaded)) != 2


def _may_stay_single(earlier: EarlierPage, options: Options) -> bool:
    """`require` is a win rate on pairs and a pass rate otherwise, so no file may change which."""
    is_meant = options.require is not None and (options.serve or options.baseline is not None)
    return earlier.single and not is_meant


def _continued(
    given: PageSettings, earlier: EarlierPage | None, form: Form
) -> tuple[PageSettings, list[Notice]]:
    if earlier is None:
        return given, []
    before, now = asdict(earlier.settings), asdict(given)
    if given.system is not None:
        before["baseline"] = None
    kept = {name: value for name, value in before.items() if value and now[name] is None}
    if form == "served":  # Its votes stay in their file, whatever is drawn.
        return replace(given, **kept), []
    notices = [say.carried_over(tuple(kept), form)] if kept else []
    changed = [n for n in ("rubric", "seed", "scale") if (now[n] or None) != (before[n] or None)]
    if form == "page":
        notices += [say.votes_start_again(name) for name in changed if name not in kept]
    return replace(given, **kept), notices


def _pairs(loaded: Loaded, settings: PageSettings) -> partial[PageSample]:
    system, baseline = settings.system, settings.baseline
    two = (system, baseline) if system is not None and baseline is not None else None
    return partial(draw_pairs, loaded.single(), seed=settings.seed or 0, systems=two)


def _responses(
    loaded: Loaded, options: Options, settings: PageSettings, earlier: EarlierPage | None
) -> partial[PageSample]:
    named = _named(settings)
    among = set(named) or systems_in(loaded)
    if options.max_drop is not None and len(among) != 2:
        raise say.two_systems_needed(len(systems_in(loaded)))
    chosen = settings.labels_chosen
    difference = len(among) == 2 and (options.max_drop is not None or options.require is None)
    if earlier and chosen is None and _draws_alike(earlier, options, among, loaded):
        difference = difference and earlier.draw.chosen == "by_difference"
        if earlier.draw.chosen in ("random", "by_verdict"):
            chosen = earlier.draw.chosen
    tables = [table for table in loaded.tables if table.pointwise]
    difference = difference and chosen is None
    seed = settings.seed or 0
    return partial(
        draw_responses, tables, seed=seed, systems=named, chosen=chosen, difference=difference
    )


def _draws_alike(
    earlier: EarlierPage, options: Options, among: Collection[str], loaded: Loaded
) -> bool:
    """Whether the draw has to be of the earlier kind, for raters to carry on where they were."""
    if earlier.version < 3:
        return True
    if options.max_drop is not None:  # What it draws by itself, it draws again.
        return False
    return len(among) != 2 or systems_asked(earlier, loaded) == set(among)


def _criteria(
    loaded: Loaded, settings: PageSettings, notices: list[Notice]
) -> list[GradedCriterion]:
    worths = {word: worth(text) for word, text in loaded.source.options.score_values.items()}
    words = {word: x for word, x in worths.items() if x is not None and math.isfinite(x)}
    scale = parse_scale(settings.scale)
    criteria = [criterion_of(table, scale, words) for table in loaded.tables if table.pointwise]
    if not settings.scale and not words and any("pass" not in one.grades for one in criteria):
        notices.append(say.scale_guessed())
    return criteria


def _budget(sample: PageSample, options: Options, earlier: EarlierPage | None) -> int | None:
    """A draw keeps its first budget, since the gate's intervals were made for that one."""
    same_table = earlier and not set(earlier.tables).isdisjoint(sample.tables)
    if earlier and same_table and replace(earlier.draw, budget=None) == sample.draw:
        return earlier.draw.budget or (options.sample if options.is_gated else None)
    return options.sample if options.is_gated else None


def _gaps(units: Sequence[BlindUnit], loaded: Loaded) -> Iterator[Notice]:
    sides = [(*unit.shared, *side) for unit in units for side in unit.sides]
    if not loaded.tables[0].reading.named_systems and len(units[0].keys) == 2:
        yield say.unnamed_systems()
    if hidden := sum(any(HIDDEN in one.text for one in side) for side in sides):
        yield say.names_hidden(hidden)
    if blank := sum(not side[-1].text for side in sides):
        yield say.textless_responses(blank)
    if not any(one.kind == "context" for side in sides for one in side):
        first = loaded.source.records(loaded.tables[0].origin[:ROWS_LOOKED_AT].tolist())
        yield say.no_prompts(likely_prompt_in([*first]))
