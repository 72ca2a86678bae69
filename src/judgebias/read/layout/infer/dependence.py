"""Columns which say that rows do not count alike, or are not independent.

They get their roles after all others, so that no item, and no key of a saved vote, depends on them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.model.notices import Notice
from judgebias.model.phrases import cluster_noun, listing
from judgebias.model.text import Blank, Option, fill
from judgebias.read.doubts import ignoring, naming
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.sample import Sample, SampledColumn
from judgebias.read.names import DEPENDENCE, TRACE, squeezed, words
from judgebias.read.open import cells
from judgebias.read.quoting import quoted
from judgebias.table.verdict_table import RESPONSE_ROLES

_SESSIONS = ("sessionid", "conversationid", "threadid")
_WEIGHTS = ("sampleweight", "samplingweight")
_CHANCE = re.compile(r"(?:.* )?(?:sampl\w+|inclusion|selection) (?:prob|probability|rate)")
_WEIGHT = re.compile(
    r"(?:.* )?(?:sampl\w+|survey|row|item|case|design|importance|traffic) ?(?:weights?|wt)|"
    r"weights?|wt|ipw"
)
_CLUSTER = re.compile(
    r"(?:.* )?(?:session|conversation|conv|thread|chat|dialog(?:ue)?|user|customer) ?(?:uu)?id|"
    r"session|thread"
)
_APART = ("system", "system_a", "system_b", "judge", "metric")
"""What has a figure of its own, so that a column which follows it changes nothing."""
_ITEM = (("item",), ("prompt",), ("response",), ("response_a", "response_b"))
_MOST_EXPERIMENTS = 12
_ROW = "row_number() OVER ()"


def with_weight_and_cluster(sample: Sample, rows: Rows, names: Sequence[str]) -> Rows:
    """With the roles that these columns have by their names, and a note on what that means."""
    roles, options = dict(rows.roles), rows.options
    if "weight" not in roles:
        for name in _spelled(names, _WEIGHTS):
            if _varies(sample, rows, name) if options.labels_for else sample.filled(name).distinct:
                roles["weight"] = sample.column(name)
                break
    if "cluster" not in roles:
        # Nested, or as what figures are split by, a bare `cluster` is a topic or a data centre.
        bare = [n for n in names if squeezed(n) == "cluster" != squeezed(options.by or "")]
        for name in (*bare, *_spelled(names, _SESSIONS)):
            if _varies(sample, rows, name, "1") and not _splits_items(sample, rows, name):
                roles["cluster"] = sample.column(name)
                break
    if options.labels_for or roles.keys().isdisjoint(DEPENDENCE):
        return replace(rows, roles=roles)
    # With texts, saved votes are kept under the prompt's key, so that must remain the item.
    has_key = roles.keys() & {"prompt", "turn", *RESPONSE_ROLES, "system_a"}
    traces = [name for name in names if squeezed(name) == TRACE]
    if traces and not has_key and _lacks_items(sample, replace(rows, roles=roles), names):
        roles["item"] = sample.column(traces[0])
        rows = replace(rows, notes=tuple(n for n in rows.notes if not n.endswith("is the item.")))
    names_of = {role: roles[role].name for role in DEPENDENCE if role in roles}
    return replace(rows, roles=roles, notes=(*rows.notes, how_rows_count(**names_of)))


def _lacks_items(sample: Sample, rows: Rows, names: Sequence[str]) -> bool:
    """A session that was taken for the item is none, unless it joins several systems' rows."""
    item, cluster, system = map(rows.roles.get, ("item", "cluster", "system"))
    if item is None:
        return True
    is_one_system = system is None or not system.name or len(sample[system.name].distinct) < 2
    return (
        item.name in names and cluster is not None and item.name == cluster.name and is_one_system
    )


def how_rows_count(weight: str = "", cluster: str = "") -> str:
    said = [f"each row counts by its weight in {quoted(weight)}"] if weight else []
    if cluster:
        units = f"{cluster_noun(cluster)}s"
        said.append(
            f"intervals count {units} by {quoted(cluster)}, so a count of items means {units}"
        )
    sentence = ", and ".join(said)
    return f"{sentence[0].upper()}{sentence[1:]}."


def weights_and_clusters(sample: Sample, rows: Rows, unused: Sequence[str]) -> Iterator[Notice]:
    """The doubts. `rows` are the sample's own, before any row is made into several."""
    source, unit = sample.scan.name, _item(rows)
    if cluster := rows.roles.get("cluster"):
        cell = cells.text(cluster)
        unit = f"if(trim({cell}) != '', hash({cell}), {_ROW})"
    weights, chances = (
        [name for name in unused if _is_named(name, pattern) and _varies(sample, rows, name)]
        for pattern in (_WEIGHT, _CHANCE)
    )
    clusters = [n for n in unused if _is_named(n, _CLUSTER) and _varies(sample, rows, n, unit)]
    if weights:
        meaning = "says how many rows each one stands for"
        choices = [naming(f"{quoted(name)} {meaning}", weight=name) for name in weights]
        template = "{}: no use was made of {}, so every row counts alike. If {}, add {}."
        names = listing(map(quoted, weights))
        yield Notice(
            "unused_column",
            fill(template, source, names, choices[0].meaning, *choices[0].options),
            *choices,
            ignoring("every row is to count alike", *weights),
        )
    if chances and not weights:
        template = (
            "{}: no use was made of {}, so every row counts alike. A row's chance of "
            "being sampled is not its weight: add a column with 1 divided by it, and call that "
            "sample_weight or name it with {}."
        )
        option = Option("column", {"weight": Blank("NAME")})
        yield Notice(
            "unused_column",
            fill(template, source, listing(map(quoted, chances)), option),
            ignoring("every row is to count alike", *chances),
        )
    if clusters:
        units = f"{cluster_noun(cluster.name)}s" if cluster else "items"
        choices = [
            naming(f"rows that share {quoted(name)} tend to fare alike", cluster=name)
            for name in clusters
        ]
        template = (
            "{}: {} share {}, but count as independent. If such {} tend to fare alike, intervals "
            "are too narrow without {}."
        )
        names = listing(map(quoted, clusters))
        yield Notice(
            "unused_column",
            fill(template, source, units, names, units, *choices[0].options),
            *choices,
            ignoring(f"the {units} are to count as independent", *clusters),
        )


def may_be_either(name: str) -> bool:
    return any(_is_named(name, pattern) for pattern in (_WEIGHT, _CHANCE, _CLUSTER))


def is_weight_or_session(field: SampledColumn) -> bool:
    """For certain. A few sessions that each have every item may be experiments."""
    sessions = _SESSIONS if len(field.distinct) > _MOST_EXPERIMENTS else ()
    return any(_spelled([field.name], (*_WEIGHTS, *sessions)))


def _spelled(names: Sequence[str], spellings: Sequence[str]) -> Iterator[str]:
    """The surest first. `metadata.sessionId` and `attributes.session.id` are both spelled so."""
    ends = {n: {squeezed("".join(n.split(".")[-size:])) for size in (1, 2)} for n in names}
    outer_first = sorted(names, key=lambda name: name.count("."))
    return (name for spelling in spellings for name in outer_first if spelling in ends[name])


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    parts = name.split(".")
    own = parts[-2:] if parts[-1] == "id" else parts[-1:]
    return bool(pattern.fullmatch(" ".join(words("_".join(own)))))


def _item(rows: Rows) -> str:
    item = next((roles for roles in _ITEM if rows.roles.keys() >= {*roles}), ())
    return f"hash({', '.join(cells.text(rows.roles[role]) for role in item)})" if item else _ROW


def _splits_items(sample: Sample, rows: Rows, name: str) -> bool:
    """Whether it is only finer than the items, as where each call of a test opens a session."""
    item = rows.roles.get("item")
    if not item or item.name in ("", name) or _varies(sample, rows, name, _item(rows)):
        return False
    items, cut = sample.count_distinct([item.name], [item.name, name])
    return cut > items


def _varies(sample: Sample, rows: Rows, name: str, unit: str = "") -> bool:
    """Whether it has several values within a system, judge and metric.

    Without `unit` it is a weight, which must also differ among rows of one known weight. Any other
    unit than "1" is SQL, and some value must then span two of those.
    """
    scan, cell = sample.scan, cells.text(sample.column(name))
    number = f"TRY_CAST(rtrim(replace({cell}, ',', '.'), '%') AS DOUBLE)"
    cell = f"nullif(trim({cell}), '')" if unit else f"coalesce({number}, 1)"
    fixed = (*_APART, *(() if unit else ("weight",)))
    apart = [cells.text(rows.roles[role]) for role in fixed if role in rows.roles]
    # The first rows can show that it does. Sorted or shuffled, they cannot show that it does not.
    first_rows, all_rows = f"LIMIT {sample.MOST_ROWS}", ""
    limits = [first_rows] if sample.is_whole else [first_rows, all_rows]
    for limit in limits:
        [(groups, in_groups, values, with_units)] = scan.space.rows(
            f"""SELECT count(DISTINCT part), count(DISTINCT hash(part, cell)),
                count(DISTINCT hash(cell)), count(DISTINCT hash(cell, unit))
            FROM (SELECT {cell} AS cell, hash({", ".join(apart) or 1}) AS part, {unit or 1} AS unit
                FROM (FROM {scan.relation} {limit})) WHERE cell NOTNULL"""
        )
        if in_groups > groups and (unit in ("", "1") or with_units > values):
            return True
    return False
