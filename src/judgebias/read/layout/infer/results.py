"""Steps that find the judge's results: in which rows, and in which columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from judgebias.model.phrases import listing
from judgebias.model.reading import typable
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.unsure import Choice, Picking, Unsure
from judgebias.read.layout.arrange import has_two_scores
from judgebias.read.layout.infer import candidates, lists, scores, signs, verdicts
from judgebias.read.layout.infer.candidates import is_named_a_result, names_a_judge
from judgebias.read.layout.infer.columns import column_per, names_its_metric
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.roles import rival_verdicts
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import METRIC, crossed, is_known_good, level_of, squeezed, words
from judgebias.read.quoting import quoted

_QUESTION = "Which columns hold the judge's results?"
_A_LIST = "a list of rows"
_OWN_NAMES = ("verdict", "score")
_TYPED_OUTCOMES = ("verdict", "score", "p_a", "p_b", "margin_a", "margin_b", "score_a")
_OF_RAGAS = ("user_input", "retrieved_contexts", "contexts")
"""Beside these, each column that is named like a metric is one, whatever else its name says."""
_MOST_PRINTED = 8
_MOST_COMPARED = 50
_MOST_FRACTIONS = 25


def rows(proposal: Proposal) -> Proposal:
    """Opens a list if nothing else in the row could be a judgment."""
    is_wrapper = proposal.sample.has_one_row
    if _is_typed(proposal) or (proposal.has_outcome and not is_wrapper):
        return proposal
    found = lists.with_judgments(proposal)
    if len(found) != 1 or (not is_wrapper and candidates.of_values(proposal)):
        return proposal
    [(name, ways)] = found.items()
    after = proposal.one_of(f"What does each list in {quoted(name)} hold?", ways)
    return after if after.sample is proposal.sample else rows(after)


def columns(proposal: Proposal) -> Proposal:
    """Takes those that are plainly the judge's results, and otherwise asks."""
    options = proposal.options
    if options.column_per[:1] == ("",):
        without = replace(proposal, options=replace(options, column_per=()))
        return _read_as_results(
            [*map(proposal.sample.__getitem__, options.column_per[1:])], without
        )
    if _is_typed(proposal) or "p_a" in proposal.roles or has_two_scores(proposal.roles, options):
        return proposal
    if (known := _known_by_name(proposal)) is not None:
        return known
    fields = candidates.of_values(proposal)
    nested = lists.with_judgments(proposal)
    plain = [] if nested else _plain(fields, proposal)
    # Names that have nothing in common say neither what each stands for, nor that they go together.
    if plain and (_are_named_alike(plain) or len(_ways(plain, proposal)) == 1):
        return _read_as_results(plain, proposal).for_their_names(f.name for f in plain)
    if not any(map(is_named_a_result, fields)):
        fields = [*candidates.of_replies(proposal), *fields]
    if fields or nested or (options.describes and not options.search_folders):
        raise _which(fields, nested, proposal)
    return proposal


def only_labels(proposal: Proposal) -> Proposal:
    """A reference is given for its labels, so they are its one column that could hold any.

    A flag such as `checked` or `needs_rewrite` could too, so its name must be that of a grade.
    """
    if proposal.has_outcome:
        return proposal
    fields = [f for f in candidates.of_values(proposal) if _is_readable(f, proposal)]
    # In a sheet that nobody has filled in, they are the empty one.
    empty = (f for f in proposal.sample.fields if not (f.distinct or f.is_nested))
    if len(fields) != 1 or names_a_judge(fields[0]):
        return proposal
    if not all(signs.is_ordinary(field.name) for field in empty):
        return proposal
    name = fields[0].name
    if not (is_known_good(words(name)) or candidates.picks_a_side(fields[0], proposal)):
        return proposal
    return proposal.given(f"{quoted(name)} is people's label", column={"human": name})


def _is_typed(proposal: Proposal) -> bool:
    options = proposal.options
    return bool(options.column_per or options.column.keys() & _TYPED_OUTCOMES)


def _known_by_name(proposal: Proposal) -> Proposal | None:
    """If a column has one of the usual names for an outcome, and no other could be meant."""
    verdict, score = proposal.field("verdict"), proposal.field("score")
    verdict, score = (one if one and not one.is_nested else None for one in (verdict, score))
    if verdict and _picks_a_side(verdict, proposal):
        return None if _has_a_rival(verdict, proposal) else proposal
    if score is None or _has_a_rival(score, proposal):
        return None
    if verdict is None:
        return proposal
    column = {"score": score.name, "status": verdict.name}
    graded = proposal.given(candidates.is_the("score", score, proposal), column=column)
    return graded.for_their_names(column.values())


def _picks_a_side(verdict: SampledColumn, proposal: Proposal) -> bool:
    """Whether the column that is named like a verdict is one on a pair, and not a grade."""
    options = proposal.options
    if proposal.has_two_sides or options.verdict_values or options.replies == "pair":
        return True
    if not verdict.distinct or verdicts.read_calls(verdict, proposal):
        return True
    is_coded = candidates.may_be_codes(verdict, proposal) and not candidates.is_vague(verdict)
    return is_coded or candidates.picks_a_side(verdict, proposal)


def _has_a_rival(given: SampledColumn, proposal: Proposal) -> bool:
    """`winner` and `rating` are people's as often, if another column is named after a judge."""
    if rival_verdicts(proposal.sample.scan, proposal.roles, proposal.options):
        return True
    judge = None if "judge" in proposal.options.column else proposal.field("judge")
    if judge and given.name == proposal.roles.get("verdict") and candidates.holds_letters(judge):
        return squeezed(given.name) != "verdict" or "tie" in judge.distinct
    if names_a_judge(given) or "human" in proposal.roles or proposal.options.labels_for:
        return False
    others = (
        [f for f in candidates.of_values(proposal) if f.name != given.name] if proposal.free else []
    )
    of_models = [one for one in others if names_a_judge(one) or one.words & signs.PREDICTED]
    if squeezed(given.name) in _OWN_NAMES:
        return any(given.words < one.words and not METRIC.search(one.name) for one in of_models)
    if of_models or not (proposal.has_unused and squeezed(given.name) == "label"):
        return bool(of_models)
    # That is people's as a rule, if anything else holds judgments.
    picks = [one for one in others if verdicts.read_calls(one, proposal) or is_named_a_result(one)]
    return bool(picks or lists.with_judgments(proposal) or candidates.of_replies(proposal))


def _plain(fields: list[SampledColumn], proposal: Proposal) -> list[SampledColumn]:
    """Those that are named as results, unless some of them may be people's or a rule's."""
    if len(fields) == 1:
        is_proven = proposal.has_two_sides and verdicts.read_calls(fields[0], proposal)
        if is_proven or fields[0].name == proposal.roles.get("verdict"):
            return fields
    told = [field for field in fields if is_named_a_result(field)]
    if not told or any(map(candidates.is_vague, fields)):
        return []
    if any(name in proposal.sample.names for name in _OF_RAGAS):
        return told
    if len({*map(names_a_judge, told)}) > 1 or any("vs" in field.words for field in told):
        return []
    is_mixed = any(map(_is_computed, told)) and any(map(_is_on_a_scale, told))
    is_mixed |= len({_is_readable(field, proposal) for field in told}) > 1
    return [] if is_mixed or _has_variants(told) or _come_again(told) else told


def _come_again(fields: Sequence[SampledColumn]) -> bool:
    """Whether one criterion stands in several objects, though not as in a grid of systems."""
    own = [field.name.rpartition(".")[2] for field in fields if METRIC.search(field.name)]
    own = [name for name in own if level_of(name) and not signs.SCORE.issuperset(words(name))]
    return len({*own}) < len(own) and not crossed([field.name for field in fields])


def _are_named_alike(fields: Sequence[SampledColumn]) -> bool:
    shared = frozenset.intersection(*(field.words for field in fields))
    return bool(shared or crossed([field.name for field in fields]))


def _has_variants(fields: Sequence[SampledColumn]) -> bool:
    """As `accuracy` has in `accuracy_final`. One of two such columns is often people's."""
    levels = [" ".join(["", *words(level_of(f.name)), ""]) for f in fields[:_MOST_COMPARED]]
    return any(one in other for one, other in permutations(levels, 2))


def _is_readable(field: SampledColumn, proposal: Proposal) -> bool:
    return scores.is_grades(field) or bool(verdicts.read_calls(field, proposal))


def _is_on_a_scale(field: SampledColumn) -> bool:
    return all(map(float.is_integer, field.numbers)) and max(field.numbers, default=0) > 1


def _is_computed(field: SampledColumn) -> bool:
    """Fractions that are finer than a judge writes, as a similarity's are."""
    return len(field.numbers) > _MOST_FRACTIONS and max(map(abs, field.numbers)) <= 1


def _read_as_results(fields: list[SampledColumn], proposal: Proposal) -> Proposal:
    question = f"What does {'each of ' * bool(fields[1:])}{named(fields)} stand for?"
    if len(ways := _ways(fields, proposal)) == 1:
        return ways[0]
    choices = [way.as_choice(proposal) for way in ways]
    if fields[1:]:  # The question has just named them.
        choices = [c._replace(meaning=c.meaning.replace(named(fields), "they")) for c in choices]
    if len(fields) == 2 and not proposal.typed.column_per:  # They may be one grade in two forms.
        for one, other in permutations(fields):
            ignore = (*proposal.options.ignore, other.name)
            alone = candidates.as_the_result(one, proposal)[0]
            choices.append(
                alone.given("the other is not to be used", ignore=ignore).as_choice(proposal)
            )
    others = None if proposal.typed.column_per else replace(picking(proposal), leads=False)
    raise proposal.asking(question, choices, others)


def _ways(fields: Sequence[SampledColumn], proposal: Proposal) -> list[Proposal]:
    alone = candidates.as_the_result(fields[0], proposal)
    how = alone[0].options
    is_score = "score" in how.column
    if len(fields) == 1 and not (
        is_score and not alone[1:] and names_its_metric(fields[0], proposal)
    ):
        return alone
    values = {name: getattr(how, name) for name in ("replies", "verdict_values", "score_values")}
    return column_per(proposal.given("", **values), [*fields], verdicts=not is_score)


def _which(
    fields: list[SampledColumn], nested: Mapping[str, list[Proposal]], proposal: Proposal
) -> Unsure:
    choices = [_as_list(way, proposal) for ways in nested.values() for way in ways]
    fields = sorted(
        fields, key=lambda field: (not names_a_judge(field), not is_named_a_result(field))
    )
    for group in dict.fromkeys(_groups(fields)):
        ways = _ways(group, proposal)
        if not group[1:]:
            choices += [way.as_choice(proposal, group[0].example) for way in ways]
        else:
            choices.append((_picked(group, proposal) if ways[1:] else ways[0]).as_choice(proposal))
    choices[1:1] = _beside_labels(fields, proposal)
    hint = fill("Any can be named with {}.", Option("column_per", Blank("NAME,...")))
    unjudged = fill("If the rows have not been judged yet, {} judges them.", Mention("run"))
    question = joined([_QUESTION, hint, "" if choices else unjudged])
    return proposal.asking(question, choices[:_MOST_PRINTED], picking(proposal, fields, nested))


def _beside_labels(fields: list[SampledColumn], proposal: Proposal) -> Iterator[Choice]:
    """Of two columns of one kind, either may be people's, unless it is named after a judge."""
    if len(fields) != 2 or not fields[0].distinct & fields[1].distinct or "human" in proposal.roles:
        return
    for judged, label in permutations(fields):
        if not (names_a_judge(label) or signs.SECOND_CALL.search(label.phrase)):
            way, clause = _ways([judged], proposal)[0], f"{quoted(label.name)} is people's label"
            yield way.given(clause, column={"human": label.name}).as_choice(proposal)


def _as_list(way: Proposal, proposal: Proposal) -> Choice:
    """Without what was inferred of the other columns, which the list's own may overrule."""
    own = {r: n for r, n in way.options.column.items() if r not in proposal.options.column}
    column = {**proposal.typed.column, **own}
    return replace(way, options=replace(way.options, column=column)).as_choice(proposal)


def _picked(fields: Sequence[SampledColumn], proposal: Proposal) -> Proposal:
    names = (field.name for field in fields)
    return proposal.given(f"{named(fields)} are the judge's", column_per=("", *names))


def _groups(fields: list[SampledColumn]) -> Iterator[tuple[SampledColumn, ...]]:
    """The columns that may go together, the likeliest first."""
    of_judges, told = (tuple(filter(test, fields)) for test in (names_a_judge, is_named_a_result))
    graded = tuple(field for field in told if scores.is_grades(field))
    groups = [tuple(field for field in graded if not _is_computed(field)), graded, told]
    if len(fields) == 2 and signs.SECOND_CALL.search(fields[1].phrase):
        yield tuple(fields)
    yield from filter(None, [of_judges])
    yield from (group for group in groups if group and not _has_variants(group))
    yield from ((field,) for field in fields[: _MOST_PRINTED - 1])
    yield from filter(None, [told, tuple(fields)])


def picking(
    proposal: Proposal,
    likely: Sequence[SampledColumn] = (),
    nested: Mapping[str, list[Proposal]] | None = None,
) -> Picking:
    """The question with every column that has values, the likely ones first."""
    taken = {proposal.roles.get(role) for role in ("item", "prompt", "human")}
    others = [f for f in proposal.sample.fields if f.distinct and f.name not in taken]
    first = {field.name for field in likely}
    # Those that could be it stay in the file's order, so that a range picks several.
    others.sort(key=lambda field: field.name not in first and not _is_readable(field, proposal))
    opened = {name: _as_list(w[-1], proposal) for name, w in (nested or {}).items()}
    examples = dict.fromkeys(opened, _A_LIST) | {f.name: f.example for f in others}
    for name in (one.name for one in lists.of_rows(proposal) if one.name not in opened):
        path = Option("rows_in", ",".join(map(typable, (*proposal.options.rows_in, name))))
        opened[name], examples[name] = Choice(f"the rows are in {quoted(name)}", (path,)), _A_LIST
    within = proposal.options.rows_in != proposal.typed.rows_in
    rows_in = (Option("rows_in", ",".join(proposal.options.rows_in)),) if within else ()
    return Picking(_QUESTION, examples, partial(_answer, rows_in, opened))


def _answer(
    rows_in: tuple[Option, ...], opened: Mapping[str, Choice], picked: Sequence[str]
) -> Choice:
    if choice := next((opened[name] for name in picked if name in opened), None):
        return choice
    return held_in(picked, *rows_in)


def held_in(names: Sequence[str], *rows_in: Option) -> Choice:
    per = Option("column_per", ",".join(map(typable, names)))
    return Choice(f"the judge's results are in {listing(map(quoted, names))}", (*rows_in, per))
