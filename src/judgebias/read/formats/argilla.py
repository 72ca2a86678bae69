"""Argilla's records: as JSON, or flat as `to_list(flatten=True)` and the Hub have them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File
from judgebias.read.formats.labels import Annotation, labels


def recognises(first: Entry) -> bool:
    return first.has("fields", "responses", "suggestions")


def recognises_table(header: Entry) -> bool:
    return recognises(header) or any(k.endswith(".responses.users") for k in header.data)


def rows(file: File, out: Converted) -> Iterator[Row]:
    return labels(_annotations(file), file, out)


def _annotations(file: File) -> Iterator[Annotation]:
    for record in file.entries():
        answers: dict[str | None, Row] = defaultdict(dict)
        responses = record.maybe("responses")
        for question in responses.data:
            for response in responses.children(question):
                answers[response.text("user_id")][question] = response.get("value")
        for key in record.data:
            if key.endswith(".responses") and isinstance(values := record.get(key), list):
                users, states = (record.get(f"{key}.{part}") for part in ("users", "status"))
                if not (isinstance(users, list) and isinstance(states, list)):
                    raise record.error(f"{key}.users", "a list, beside one of statuses")
                for value, user, state in zip(values, users, states, strict=False):
                    if state not in ("draft", "discarded"):
                        answers[str(user)][key.removesuffix(".responses")] = value
        own = ("fields", "metadata", "responses", "suggestions", "vectors", "status")
        uploaded = {k: record.text(k) for k in record.data if k not in own and "." not in k}
        uploaded |= {**record.maybe("metadata").data, **record.maybe("fields").data}
        yield from (Annotation(uploaded, user, said) for user, said in answers.items())
