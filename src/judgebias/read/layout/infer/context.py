"""Steps for the columns around the outcome: the item, the texts, people's labels and the rest."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.columns import authors, with_sides
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.infer.scores import is_grades
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import (
    RATERS,
    has_third_side,
    level_of,
    role_beside,
    role_by_last_word,
    squeezed,
    without,
    words,
)
from judgebias.read.quoting import quoted

WHICH_RESPONSE = "Which column is the response that was judged?"
_SURE_RESPONSES = ("response", "actualoutput")
_FEWEST_ROWS = 20
_MOST_SYSTEMS = 50
_INDEXES = ("idx", "index", "no", "number")


def other_names(proposal: Proposal) -> Proposal:
    """Roles that a name's last word shows, as in `Assistant Answer` or `inputs.query`."""
    proposal = _without_misnamed(proposal)
    roles, found = proposal.roles, dict(_sided(proposal))
    for role, fields in named_like(proposal, found.values()).items():
        is_foreign = role == "response" and ("response_a" in found or proposal.has_two_sides)
        is_foreign |= role == "response" and not _is_a_systems(fields[0])
        is_foreign |= role == "response" and _has_a_variant(fields[0], proposal)
        if len(fields) == 1 and role not in roles and not is_foreign:
            found[role] = fields[0].name
    if "prompt" in roles or "prompt" in found:
        found.pop("item", None)
    # Most of these only add to a reading, and are no reason to read a table anew. These two are.
    verdict, item = proposal.field("verdict"), found.get("item")
    has_systems = "system_a" in found
    if has_systems and ("system_a" in roles or (verdict and not read_calls(verdict, proposal))):
        systems = named(proposal.sample[found[f"system_{side}"]] for side in "ab")
        proposal = proposal.given(f"{systems} are the systems")
    has_texts = roles.keys() & {"response", "response_a"}
    if item and not has_texts and is_shared_by_rows(proposal.sample[item]):
        proposal = proposal.given(f"{quoted(item)} is the item")
    by_name = (name for role, name in found.items() if not role.startswith("system"))
    return proposal.given("", column=found).for_their_names(by_name)


def _is_a_systems(field: SampledColumn) -> bool:
    """`Assistant Answer` is, but `sample_answer` may as well be the gold answer."""
    is_within = field.name.lower().startswith(("output.", "outputs."))
    whose = {*words(field.name)[:-1]}
    return is_within or not whose or bool(whose & signs.ANSWERER or signs.MODEL.search(field.name))


def _has_a_variant(text: SampledColumn, proposal: Proposal) -> bool:
    """As `summary` has in `summary_cleaned`. Either may be what the judge saw."""
    longer = (f for f in proposal.free if f.name.startswith(f"{text.name}_") and not f.is_names)
    return any(one.is_prose and role_of(one) is None for one in longer)


def named_like(proposal: Proposal, taken: Collection[str] = ()) -> dict[str, list[SampledColumn]]:
    """By role, the free columns whose names hint at it."""
    found: dict[str, list[SampledColumn]] = {}
    for field in proposal.free:
        if field.name not in (*taken, *proposal.options.misnamed) and (role := role_of(field)):
            found.setdefault(role, []).append(field)
    ids = [field for field in found.pop("item", []) if not field.is_mostly_empty]
    ids = [field for field in ids if field.words & signs.ITEM] or ids
    # Ids that divide the rows alike are one id under several names.
    sizes = {len(field.distinct) for field in ids}
    together = len({*zip(*(field.values for field in ids), strict=True)})
    return found | {"item": ids[:1] if sizes == {together} else ids}


def _without_misnamed(proposal: Proposal) -> Proposal:
    """An id that most rows lack is not the item, and words are no length."""
    typed, names = proposal.options.column, set()
    item = proposal.field("item") if "prompt" in proposal.roles and "item" not in typed else None
    if item and item.is_mostly_empty:
        names.add(item.name)
    length = proposal.field("len") if proposal.free and "len" not in typed else None
    if length and length.is_prose and not length.number_of:
        names.add(length.name)
    if _holds_both_responses(proposal):
        names.add(prompt := proposal.roles["prompt"])
        proposal = proposal.given(f"{quoted(prompt)} is the judge's, since it holds both responses")
    return proposal.given("", misnamed=proposal.options.misnamed | {*names})


def _holds_both_responses(proposal: Proposal) -> bool:
    """Such a prompt differs between a pair's two orders, and so cannot stand for the item."""
    prompt, *responses = (proposal.roles.get(r, "") for r in ("prompt", "response_a", "response_b"))
    if not (prompt and all(responses)) or "item" in proposal.roles:
        return False
    return "prompt" not in proposal.options.column and proposal.sample.holds(prompt, responses)


def judges_own_words(proposal: Proposal) -> Proposal:
    """A "response" that nearly always opens or closes with the score is the judge's."""
    is_open = (proposal.free or proposal.meaning) and "response" not in proposal.options.column
    text, score = map(proposal.field, ("response", "score")) if is_open else (None, None)
    if text and len(per := proposal.options.column_per[1:]) == 1:
        score = proposal.sample[per[0]]
    if not (text and score and len(score.distinct) > 1) or "reasoning" in proposal.roles:
        return proposal
    rows = [row for row in zip(score.values, text.values, strict=True) if all(row)]
    ends = [(grade, re.findall(r"[^\W_]+(?:\.\d+)?", str(said))) for grade, said in rows]
    stated = sum(grade in (*tokens[:2], *tokens[-8:]) for grade, tokens in ends if len(tokens) > 5)
    if len(rows) < _FEWEST_ROWS or stated < 0.9 * len(rows):
        return proposal
    clause = f"{quoted(text.name)} is the judge's reply, since it states the score"
    return proposal.given(clause, column={"reasoning": text.name})


def one_response(proposal: Proposal) -> Proposal:
    """`output` and `answer` may be the gold answer, if another column could be the response."""
    name, options = proposal.roles.get("response"), proposal.options
    is_sure = name is None or squeezed(name) in _SURE_RESPONSES or "response" in options.column
    if is_sure or proposal.has_two_sides or options.column_per[:1] == ("system",):
        return proposal
    rivals = [field for field in named_like(proposal).get("response", []) if _is_an_answer(field)]
    if not (name and rivals):
        return proposal
    choices = [
        proposal.given(
            f"{quoted(one.name)} is the response", column={"response": one.name}
        ).as_choice(proposal, one.example)
        for one in (*rivals, proposal.sample[name])
    ]
    raise proposal.asking(WHICH_RESPONSE, choices)


def _is_an_answer(field: SampledColumn) -> bool:
    """Not one that is only nested in `outputs`, nor a word that was taken out of a response."""
    is_word = field.is_names and 4 * len(field.distinct) < len(field.cells)
    return role_by_last_word(field.name) == "response" and not is_word


def is_shared_by_rows(field: SampledColumn) -> bool:
    return len(field.distinct) < 0.9 * len(field.cells)


def role_of(field: SampledColumn) -> str | None:
    in_name, role = field.words, role_by_last_word(field.name)
    last = "".join(words(field.name)[-1:])
    if in_name.isdisjoint(signs.NOT_AN_ITEM) and len(field.distinct) > 2 and field.is_names:
        is_id = last in ("id", "key") or (in_name <= signs.ITEM and not _is_category(field))
        is_index = (in_name & signs.ITEM or len(in_name) == 1) and last in _INDEXES
        if is_id or is_index:
            return "item"
    if not field.is_prose:
        return None
    if in_name & signs.JUDGE and last in ("model", "name"):
        return "judge"
    if _is_category(field):
        return None
    is_own = role == "prompt" or in_name <= signs.OF_A_SIDE | {last, "generated"}
    if last in ("summary", "text") and not is_own:
        return None  # As likely the judge's own summary, or a source text.
    if role == "reasoning" or (role and in_name.isdisjoint(signs.NOT_THE_JUDGED | {"system"})):
        return role if role in ("prompt", "response", "reasoning") else None
    outer, _, inner = field.name.lower().partition(".")
    by_parent = {"input": "prompt", "inputs": "prompt", "output": "response", "outputs": "response"}
    return by_parent.get(outer) if inner and in_name.isdisjoint(signs.NOT_THE_JUDGED) else None


def _is_category(field: SampledColumn) -> bool:
    is_rare = 10 * len(field.distinct) < len(field.cells) and len(field.distinct) < 20
    return is_rare and all(value.count(" ") < 2 for value in field.distinct)


def _sided(proposal: Proposal) -> Iterator[tuple[str, str]]:
    """Two columns whose names differ only in the side, such as `output_text_a` and `_b`."""
    # An object called `model1` is no name, but may hold one.
    fields = {role: proposal.field(role) for role in proposal.roles} if proposal.free else {}
    seen = {role for role, field in fields.items() if not (field and field.is_nested)}
    seen |= proposal.options.column.keys()
    for sides in signs.SIDES:
        a, b = ({without(f.name, s): f for f in proposal.free if s in f.words} for s in sides)
        for rest in (rest for rest in a if rest in b):
            role = "len" if words(rest)[:1] in (("len",), ("length",)) else role_by_last_word(rest)
            may_be_systems = role is None and sides[0] in ("a", "left")
            if may_be_systems and _are_systems(a[rest], b[rest], proposal):
                role = "system"
            fits = a[rest].numbers if role in ("len", "score") else a[rest].is_prose
            if role == "system" and has_third_side(a[rest].name, (f.name for f in proposal.free)):
                continue
            is_wanted = role in ("system", "response", "len")
            is_wanted |= role == "score" and sides[0] != "1"
            if is_wanted and fits and f"{role}_a" not in seen:
                seen.add(f"{role}_a")
                yield from ((f"{role}_a", a[rest].name), (f"{role}_b", b[rest].name))


def _are_systems(a: SampledColumn, b: SampledColumn, proposal: Proposal) -> bool:
    """Whether each row has two different short names, and the names come again."""
    is_few = all(
        f.is_names and len(f.distinct) <= min(len(f.cells) / 2, _MOST_SYSTEMS) for f in (a, b)
    )
    if not is_few or read_calls(a, proposal) or is_grades(a) or a.words & signs.VERDICT:
        return False
    return all(one != other for one, other in zip(a.values, b.values, strict=True) if one)


def two_responses(proposal: Proposal) -> Proposal:
    """Two texts that are yet to be judged, such as `old_answer` and `new_answer`."""
    sides = authors(proposal)
    if len(sides) != 2 or proposal.has_one_side or proposal.has_two_sides:
        return proposal
    return with_sides(proposal, "", sides)


def labels(proposal: Proposal) -> Proposal:
    """People's labels in the one column whose name speaks of humans."""
    is_wanted = not proposal.has_outcome if proposal.options.labels_for else proposal.meaning
    if not is_wanted or proposal.roles.keys() & {"human", "human_a", *RATERS}:
        return proposal
    per = proposal.options.column_per[1:]
    is_pairwise = "verdict" in proposal.roles or proposal.options.labels_for == "pairs"
    is_pairwise |= any(read_calls(proposal.sample[name], proposal) for name in per)
    fields = [
        field
        for field in proposal.free
        if field.words & signs.HUMAN and field.words.isdisjoint(signs.NOT_A_SCORE)
        if (read_calls(field, proposal) if is_pairwise else is_grades(field))
        if not any(role_beside(field.name, level_of(name)) for name in per)
    ]
    # One column of labels says nothing about several metrics, and `gold` may be a task's answer.
    is_for_all = not per or len(per) == 1 or proposal.options.column_per[0] in ("judge", "repeat")
    is_a_reference = is_pairwise and proposal.options.labels_for
    if len(fields) != 1 or not is_for_all or not (is_a_reference or "human" in fields[0].words):
        return proposal
    name = fields[0].name
    return proposal.given(
        f"{quoted(name)} is people's label", column={"human": name}
    ).for_their_names([name])
