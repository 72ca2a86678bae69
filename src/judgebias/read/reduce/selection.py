"""What is asked of DuckDB for each role: the one pass in which texts become keys and features."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

from judgebias.model import verdict_words
from judgebias.model.vocabulary import COUNTED
from judgebias.read import limits, spellings
from judgebias.read.layout.rows import Rows
from judgebias.read.names import RATERS, USAGE, words
from judgebias.read.open import cells
from judgebias.read.open.scan import Column, Scan
from judgebias.read.reduce import clues, features
from judgebias.read.reduce.extract import Extract
from judgebias.read.reduce.periods import want_periods

_LABELS = (
    *("judge", "system", "system_a", "system_b", "verdict", "verdict_swapped", "order"),
    *("inconsistent", "metric", "failure", "failure_swapped", "lower_is_better"),
    *("first", "swapped", "merged", "judge_cached", "judge_stopping", "judge_tuned"),
)
_SIGNS_OF_A_CALL = {"judge", "system", "system_a", "response", "response_a", "len", "len_a"}
"""A failed call still has these, where the table does; a note below the table has none."""
_TOTALS = ("total", "totals", "mean", "average", "avg")
_LONGEST_VERDICT = 80  # A longer cell is a reply without a verdict, and no unknown spelling of one.
ANSWER_WORD, PASS_WORD = 1, 2
FAIL_WORDS = {"failed": 3, "failure": 4, "error": 5}
"""The kinds of word that may be a grade, or mark a call that failed."""
STATUS_FAILED, STATUS_GOOD, STATUS_BAD, STATUS_YES, STATUS_NO = 1, 2, 3, 4, 5
"""What a status beside a score may say."""
NO_CALL = "no call was made"
"""Stands for NULL in a harness's rows."""


def sides_of(pointwise: bool) -> tuple[str, ...]:
    """The endings of the roles that each side has."""
    return ("",) if pointwise else ("_a", "_b")


def select(rows: Rows, pointwise: bool) -> Extract:
    scan, roles, options, by = rows.scan, rows.roles, rows.options, rows.by
    extract = Extract(scan)
    people = ("human", *RATERS)
    for role in roles.keys() & {*_LABELS, *(() if pointwise else people)}:
        cell = cells.text(roles[role])
        if role.startswith("verdict"):
            cell = _marked(scan, cell, options.verdict_values, "'failed'")
        if rows.converted and role.startswith("verdict"):
            cell = f"coalesce({cell}, '{NO_CALL}')"
        # Cut short, a column of essays that was taken for names cannot fill the memory.
        extract.want(role, cell if scan.columnar else f"left({cell}, 1000)")
    for role in roles.keys() & {"p_a", "p_a_swapped", "weight", *USAGE}:
        extract.want(role, f"coalesce({cells.number(scan, roles[role])}, 'nan'::DOUBLE)")
        if rows.converted:
            extract.want(f"{role}_made", f"{roles[role].sql} NOTNULL")
    for role in roles.keys() & {"score", *(people if pointwise else ())}:
        _grade(extract, role, roles[role], options.score_values)
    if status := roles.get("status"):
        word = f"lower(trim({cells.text(status)}))"
        kinds = {
            STATUS_FAILED: (*spellings.UNREADABLE, "error"),
            STATUS_GOOD: spellings.GOOD,
            STATUS_BAD: spellings.BAD,
        }
        if not {"pass", "passed"} & {*words(status.name)}:  # True may then be a fault's.
            kinds = {STATUS_YES: verdict_words.YES, STATUS_NO: verdict_words.NO, **kinds}
        cases = " ".join(f"WHEN {word} IN {spelled} THEN {kind}" for kind, spelled in kinds.items())
        extract.want("status", f"CASE {cases} ELSE 0 END::UTINYINT")
    if options.over:
        want_periods(extract, rows)
    elif by:
        extract.want("slice", cells.id_text(scan, by))
    texts = _sides(extract, rows, sides_of(pointwise), options.length_unit)
    _keys(extract, rows, texts)
    for number, check in enumerate(rows.checks):
        extract.want(f"check{number}", f"coalesce({check.wrong}, false)")
    extract.want("blank", _all_blank(scan.columns))
    extract.want("gap", _is_blank(min(scan.columns, key=lambda column: column.type == "VARCHAR")))
    has_sign = any(roles[role].name for role in roles.keys() & _SIGNS_OF_A_CALL)
    if has_sign and not (scan.columnar or rows.converted):
        others = roles.keys() - {"item", "turn", "repeat", "prompt"}
        telling = (roles[role] for role in others if roles[role].name)
        extract.want("stray", " AND ".join(map(_is_blank, telling)))
    if pointwise and not (scan.columnar or rows.converted):
        _totals(extract, roles)
    if scan.delimiter:
        named = [column for column in scan.columns if column.name][-3:]
        same = (f"{column.sql} = {scan.space.bind(column.name)}" for column in named)
        extract.want("header", f"coalesce({' AND '.join(same)}, false)")
    extract.run(once=not scan.columnar or bool(texts) or bool(rows.checks))
    return extract


def _marked(scan: Scan, cell: str, values: Mapping[str, str], failed: str) -> str:
    """The one pattern that a reply fits. A long reply that fits none, or several, has failed."""
    bind = scan.space.bind
    fits = [
        f"if({'contains' if value[0] == '*' else 'starts_with'}(ltrim({cell}), {bind(mark)}), "
        f"{bind(value)}, NULL)"
        for value in values
        if (mark := spellings.mark_in(value))
    ]
    if not fits:
        return cell
    found = f"list_distinct([{', '.join(fits)}])"
    return f"""CASE WHEN len({found}) = 1 THEN {found}[1]
        WHEN length({cell}) > {_LONGEST_VERDICT} THEN {failed} ELSE {cell} END"""


def _grade(extract: Extract, role: str, column: Column, mapped: Mapping[str, str]) -> None:
    """Want a grade's number, and as ROLE_word which kind of standard word it was, if any."""
    scan = extract.scan
    if role == "human" and not cells.is_numeric(column):
        column = scan.derive(column.name, _mean_of_raters(cells.text(column)))
    if any(map(spellings.mark_in, mapped)):
        column = scan.derive(column.name, _marked(scan, cells.text(column), mapped, "NULL"))
    number = cells.number(scan, column)
    if cells.is_numeric(column) and not mapped:
        extract.want(role, f"coalesce({number}, 'nan'::DOUBLE)")
        return
    number = scan.derive("", number, "DOUBLE").sql
    text = rf"lower(nfc_normalize(trim({cells.text(column)}, ' .' || chr(9) || chr(160))))"
    is_word = f"isinf({number}) OR {number} ISNULL OR {cells.text(column)} >= 'A'"
    word = scan.derive("", text if mapped else f"CASE WHEN {is_word} THEN {text} END").sql
    own = {key: f"'{spellings.worth(worth)}'::DOUBLE" for key, worth in mapped.items()}
    tests = {
        key: f"{number} = {float(key)}"
        if re.fullmatch(r"-?\d{1,15}(\.\d+)?", key)
        else f"{word} = {scan.space.bind(unicodedata.normalize('NFC', key).lower().strip(' .'))}"
        for key in own
    }
    worths = " ".join(f"WHEN {tests[key]} THEN {own[key]}" for key in own)
    standard = {**spellings.PASSES, **spellings.ANSWERS}
    for name, worth in (standard | dict.fromkeys(spellings.UNREADABLE, "nan")).items():
        worths += f" WHEN {word} = '{name}' THEN '{worth}'::DOUBLE"
    if spellings.ANY_OTHER in own:
        worths += f" WHEN isinf({number}) THEN {own[spellings.ANY_OTHER]}"
    extract.want(role, f"CASE {worths} ELSE coalesce({number}, 'nan'::DOUBLE) END")
    kind_of = {key: PASS_WORD if mapped[key] in spellings.PASSES else 0 for key in tests}
    kinds = [f"WHEN {tests[key]} THEN {kind}" for key, kind in kind_of.items()]
    kinds.append(f"WHEN {word} IN {tuple(spellings.PASSES)} THEN {PASS_WORD}")
    kinds.append(f"WHEN {word} IN {tuple(spellings.ANSWERS)} THEN {ANSWER_WORD}")
    kinds += [f"WHEN {word} = '{failing}' THEN {kind}" for failing, kind in FAIL_WORDS.items()]
    extract.want(f"{role}_word", f"CASE {' '.join(kinds)} ELSE 0 END::UTINYINT")


def _mean_of_raters(cell: str) -> str:
    """A list or an object of numbers as their mean. Any other cell stays as it is."""
    each = f"json_extract_string({cell}, '$[*]') || json_extract_string({cell}, '$.*')"
    return f"""CASE WHEN {cell} >= '[' AND left({cell}, 1) IN ('[', '{{') AND json_valid({cell})
        THEN [if(list_count(given) = list_count(TRY_CAST(given AS DOUBLE[])),
            list_avg(TRY_CAST(given AS DOUBLE[]))::VARCHAR, {cell}) FOR given IN [{each}]][1]
        ELSE {cell} END"""


def _all_blank(columns: list[Column], few: int = 16) -> str:
    """DuckDB takes quadratic time to plan a long AND, and a few cells settle most rows."""
    rest = (
        c.sql if c.type == "VARCHAR" else f"nullif({_is_blank(c)}, true)" for c in columns[few:]
    )
    first = " AND ".join(map(_is_blank, columns[:few]))
    return f"CASE WHEN {first} THEN trim(concat({', '.join(rest) or 'NULL'})) = '' ELSE false END"


def _totals(extract: Extract, roles: Mapping[str, Column]) -> None:
    """Want the rows in which a spreadsheet sums up the scores."""
    columns = [roles[role] for role in ("item", "prompt") if role in roles]
    first = extract.scan.columns[0]
    if "weight" in roles and first not in roles.values():  # Such a row would outweigh all others.
        columns.append(first)
    if titles := [*map(cells.text, columns)]:
        named = (
            f"if(strlen({t}) < 12, lower(trim({t}, ' :')) IN {_TOTALS}, false)" for t in titles
        )
        textless = _is_blank(roles["response"]) if "response" in roles else "true"
        extract.want("total", f"coalesce({textless} AND ({' OR '.join(named)}), false)")


def _is_blank(column: Column) -> str:
    cell = column.sql
    if column.type in ("FLOAT", "DOUBLE"):
        return f"({cell} ISNULL OR isnan({cell}))"
    if column.type == "VARCHAR":
        return f"CASE WHEN {cell} >= '!' THEN false ELSE coalesce(trim({cell}), '') = '' END"
    return f"{cell} ISNULL"


def _sides(extract: Extract, rows: Rows, sides: tuple[str, ...], unit: str) -> list[str]:
    """Want each side's features and text key; the keys' SQL, if the table has texts."""
    scan, roles = rows.scan, rows.roles
    texts: list[str] = []
    keys: list[str] = []
    if all(f"response{side}" in roles for side in sides):
        texts = [scan.derive("", cells.passage(roles[f"response{side}"])).sql for side in sides]
        if not rows.converted:
            # CSV cannot tell an empty text from none. Beside a text it is empty; else not given.
            given = " OR ".join(f"{text} != ''" for text in texts)
            texts = [
                scan.derive("", f"CASE WHEN {given} THEN coalesce({text}, '') END").sql
                for text in texts
            ]
        too_long = " OR ".join(f"strlen({text}) > {limits.ROW_BYTES}" for text in texts)
        extract.want("too_long", f"coalesce({too_long}, false)")
    for index, side in enumerate(sides):
        found: dict[str, list[str]] = {}
        if texts:
            text = texts[index]
            keys.append(scan.derive("", cells.hashed(text)).sql)
            extract.want(f"text{side}", f"coalesce({keys[-1]}, 0::UBIGINT)")
            found = {name: [sql] for name, sql in features.measured(scan, text, unit).items()}
        for name, stem in COUNTED.items():
            if all(f"{stem}{each}" in roles for each in sides):
                given = cells.number(scan, roles[f"{stem}{side}"], count=True)
                found.setdefault(name, []).append(f"TRY_CAST({given} AS FLOAT)")
        for feature, choices in found.items():
            extract.want(f"{feature}{side}", f"coalesce({', '.join(choices)}, 'nan'::FLOAT)::FLOAT")
    wish = rows.options.clues
    if wish == "always" or (wish == "beside_labels" and "human" in roles):
        for side, each in zip(sides, clues.wanted(rows, texts), strict=True):
            for clue, sql in each.items():
                extract.want(f"{clue}{side}", f"coalesce(({sql})::FLOAT, 'nan'::FLOAT)")
    return keys


def _keys(extract: Extract, rows: Rows, texts: list[str]) -> None:
    scan, roles = rows.scan, rows.roles
    for role in roles.keys() & {"turn", "repeat"}:
        extract.want(role, f"coalesce({cells.key(scan, roles[role])}, 0::UBIGINT)")
    if "cluster" in roles:
        # A small id is its own key, and 0 is to mean none.
        key = cells.key(scan, roles["cluster"], cells.quickly_hashed)
        extract.want("cluster", f"coalesce({key} | {cells.HASHED}::UBIGINT, 0::UBIGINT)")
    choices = []
    if "item" in roles:
        choices.append(scan.derive("", cells.key(scan, roles["item"])).sql)
        extract.want("no_item", _is_blank(roles["item"]))
    if "prompt" in roles:
        prompt = f"nullif(trim({cells.passage(roles['prompt'])}), '')"
        choices.append(cells.hashed(prompt))
        if "item" in roles and roles["item"].name.strip().lower() == "id":
            extract.want("prompt", f"coalesce({choices[-1]}, {choices[0]}, 0::UBIGINT)")
    if texts:
        both = ", ".join(texts)
        unordered = cells.hashed(f"least({both}) || '+' || greatest({both})")
        choices.append(f"CASE WHEN {texts[0]} NOTNULL THEN {unordered} END")
    if choices:
        extract.want("item", f"coalesce({', '.join(choices)}, {cells.NO_KEY}::UBIGINT)")
