"""LLM Comparator's JSON: pairs with a signed score, and the ratings that it is the mean of."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import CALL_FAILED, NOT_CALLED, Converted, Row, distinct
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File

_MUCH_BETTER = 1.5


def rows(file: File, out: Converted) -> Iterator[Row]:
    document = file.first()
    if len(models := document.children("models")) != 2:
        raise document.error("models", "a list of two models")
    a, b = (model.name("name") for model in models)
    out.warn(
        "Scores from -1.5 to 1.5 count as shares of a win, so that 0.5 is two thirds of one. LLM "
        "Comparator counts whole wins, so its own rates lie further from 50%."
    )
    ordered = False
    for number, example in enumerate(document.children("examples")):
        prompt, tags = example.text("input_text"), example.get("tags")
        pair = {
            "item": prompt or number,
            "prompt": prompt,
            "system_a": a,
            "system_b": distinct(b, a),
            "response_a": example.text("output_text_a"),
            "response_b": example.text("output_text_b"),
            "tag": tags[0] if isinstance(tags, list) and tags else None,
            RECORD: example.data,
        } | example.maybe("custom_fields").columns("custom_fields.")
        ratings = example.children("individual_rater_scores")
        orders = [[one for one in ratings if one.get("is_flipped") is f] for f in (False, True)]
        if ratings and sum(map(len, orders)) == len(ratings):
            ordered = True
            looks = [_call(one, "") | _call(two, "_swapped") for one, two in zip_longest(*orders)]
        else:
            looks = [_call(example, "") | {"order": "pooled"}]
        for look in looks:
            yield pair | {"order": "shown", "repeat": out.repeat(pair["item"])} | look
    if not ordered:
        out.hide_order("The file has no single ratings with is_flipped, so it shows no order.")


def _call(rating: JsonObject | None, ending: str) -> Row:
    """A flipped rating's score has been turned back already: above 0 always favours a."""
    if rating is None:
        return {f"p_a{ending}": NOT_CALLED}
    score = rating.number("score")
    if score is not None and abs(score) > _MUCH_BETTER:
        raise rating.error("score", "from -1.5 to 1.5")
    return {
        f"p_a{ending}": None if score is None else 0.5 + score / (2 * _MUCH_BETTER),
        f"failure{ending}": CALL_FAILED if score is None else None,
        f"reasoning{ending}": rating.text("rationale"),
    }
