"""Roles that no column has, and that an unused one could. The figures stand without them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.reading import typable
from judgebias.model.text import Option, fill
from judgebias.model.unsure import NONE, Choice, Picking
from judgebias.read.doubts import naming
from judgebias.read.layout.infer import apart, context, people, signs
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.prompt import likely_prompt
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import RATERS
from judgebias.read.quoting import quoted

_MOST_PRINTED = 4
_MOST_SYSTEMS = 50
_LONG_TEXT = 30
_FEWEST_ITEMS = 5
_OF_LABELS = signs.PEOPLE | signs.TRUE | {"label", "labels"}


def unused_responses(proposal: Proposal, rows: Rows) -> Iterator[str]:
    """A note on the columns that are named like a response, in a table that was read without."""
    if rows.roles.keys().isdisjoint(("response", "response_a", "len", "len_a")) and rows.unused:
        fields = context.named_like(proposal).get("response", [])
        if choices := _choices(_sided("response", rows), fields):
            template = "{} {} not used, so length and formatting are not measured. If {}, add {}."
            verb = "were" if fields[1:] else "was"
            yield fill(template, named(fields), verb, choices[0].meaning, *choices[0].options)


def unused_prompt(proposal: Proposal, rows: Rows, unused: Sequence[str]) -> Iterator[str]:
    """A note for an overview, which says whether it matters that the column went unused."""
    roles = rows.roles.keys()
    if rows.converted or "prompt" in roles or roles.isdisjoint(("response", "response_a")):
        return
    if name := likely_prompt({name: proposal.sample[name].cells for name in unused}):
        use = (
            "These figures do not need it, but people who label and judges that you run do."
            if "item" in roles
            else "Rows that share it then count as one item, and people who label will see it."
        )
        option = Option("column", {"prompt": typable(name)})
        yield fill("If {} is the prompt, add {}. {}", quoted(name), option, use)


def open_questions(proposal: Proposal, rows: Rows, unused: Sequence[str]) -> Iterator[Notice]:
    """The one that is worth most first."""
    options, roles = rows.options, rows.roles.keys()
    if roles.isdisjoint(("human", *RATERS)) and "score_a" not in proposal.roles:
        fields = people.possible(proposal, unused)
        if rows.converted:  # Most of a tool's fields are its own results in another form.
            fields = [field for field in fields if field.own_words & _OF_LABELS]
        if choices := people.choices(fields, options, together=False):
            yield Notice(
                "remark", people.QUESTION, *choices, picking=people.picking(fields, options)
            )
    if rows.converted:
        return
    free = [field for field in map(proposal.sample.__getitem__, unused) if field.is_prose]
    if "response" not in roles and (model := apart.may_name_judges(proposal)):
        question = f"Does {quoted(model.name)} name the system that answered, or the judge?"
        yield Notice("remark", question, *apart.system_or_judge(model))
    if not proposal.has_item and _has_several(proposal, "system", "system_a", "judge", "metric"):
        every = (
            field for field in map(proposal.sample.__getitem__, unused) if _may_be_an_item(field)
        )
        question = "Which column says which question a row is about?"
        yield from _asked(question, ("item",), sorted(every, key=lambda f: -len(f.distinct)))
    if roles.isdisjoint(("system", "system_a")) and not apart.overlooked_systems(proposal, unused):
        fields = [field for field in free if _may_name_systems(field)]
        question = "Which column names the system that answered?"
        if not rows.pointwise:
            question = "Which two columns name the systems, a's first?"
        yield from _asked(question, _sided("system", rows), fields)
    if roles.isdisjoint(("response", "response_a")) and options.column_per[:1] != ("system",):
        fields = [field for field in free if _may_be_a_response(field)]
        fields.sort(key=lambda field: context.role_of(field) != "response")
        question = context.WHICH_RESPONSE
        if not rows.pointwise or "score_a" in proposal.roles:
            question = "Which two columns are the responses, a's first?"
            yield from _asked(question, ("response_a", "response_b"), fields)
        else:
            yield from _asked(question, ("response",), fields)


def _sided(role: str, rows: Rows) -> tuple[str, ...]:
    return (role,) if rows.pointwise else (f"{role}_a", f"{role}_b")


def _may_name_systems(field: SampledColumn) -> bool:
    is_few = field.is_names and 1 < len(field.distinct) <= min(_MOST_SYSTEMS, len(field.cells) / 2)
    is_named = field.own_words & signs.SYSTEM or any(map(signs.MODEL.search, field.distinct))
    return is_few and bool(is_named) and field.words.isdisjoint(signs.JUDGE)


def _has_several(proposal: Proposal, *roles: str) -> bool:
    return any(field and len(field.distinct) > 1 for field in map(proposal.field, roles))


def _may_be_an_item(field: SampledColumn) -> bool:
    is_grade = field.is_flag or not all(map(float.is_integer, field.numbers))
    is_shared = _FEWEST_ITEMS <= len(field.distinct) <= 0.7 * len(field.cells)
    return is_shared and not (is_grade or field.is_mostly_empty)


def _may_be_a_response(field: SampledColumn) -> bool:
    is_long = sum(map(len, field.texts)) > _LONG_TEXT * len(field.texts) and " " in field.texts[0]
    is_other = field.words & (signs.NOT_THE_JUDGED - {"raw"} | signs.JUDGE)
    role = context.role_of(field)
    return role == "response" or (role is None and is_long and not is_other)


def _asked(question: str, roles: Sequence[str], fields: list[SampledColumn]) -> Iterator[Notice]:
    if choices := _choices(roles, fields):
        examples = {field.name: field.example for field in fields}
        picking = Picking(question, examples, partial(_answer, roles), len(roles), NONE)
        yield Notice("remark", question, *choices, picking=picking)


def _choices(roles: Sequence[str], fields: list[SampledColumn]) -> list[Choice]:
    ways = permutations(fields[:_MOST_PRINTED], len(roles))
    return [
        _answer(roles, [field.name for field in way])._replace(example=way[0].example)
        for way in ways
    ][:_MOST_PRINTED]


def _answer(roles: Sequence[str], picked: Sequence[str]) -> Choice:
    noun = roles[0].removesuffix("_a")
    what = f"are a's {noun} and b's" if roles[1:] else f"is the {noun}"
    return naming(f"{listing(map(quoted, picked))} {what}", **dict(zip(roles, picked, strict=True)))
