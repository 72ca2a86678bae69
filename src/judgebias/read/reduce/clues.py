"""What else a table says about how people will grade a response, as SQL.

Only columns with these names are read. Any other may have been written by whoever labelled the
rows, and would then predict the labelled rows far better than the rest.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from judgebias.read.layout.rows import Rows
from judgebias.read.names import squeezed
from judgebias.read.open import cells
from judgebias.table.verdict_table import CATEGORY, OVERLAPS

_GOLD = re.compile(
    r"(reference|gold|golden|expected|groundtruth|target|ideal|correct)"
    r"(answers?|outputs?|responses?|text|s)?"
)
_CATEGORY = re.compile(
    r"(sub)?(category|topic|domain)|subset|subject|language|lang|locale|difficulty|intent|"
    r"(task|question|prompt)(type|category)|task|dataset"
)
_LONGEST = 4000
_ALTERNATIVES = r"""\s\|\s|",\s*"|'',\s*''"""  # A bar, or the commas of a list.


def wanted(rows: Rows, texts: Sequence[str]) -> list[dict[str, str]]:
    """For each side, a clue's name to its SQL. `texts` are the sides' responses, if it has any."""
    used = {column.name for column in rows.roles.values()}
    free = {squeezed(c.name): c for c in rows.scan.columns if c.name and c.name not in used}
    shared = {
        # Float32 holds so many bits exactly.
        f"{CATEGORY}{name}": f"hash(lower(nullif(trim({cells.text(column)}), ''))) % 16777216"
        for name, column in free.items()
        if _CATEGORY.fullmatch(name)
    }
    gold = next((free[name] for name in sorted(free) if _GOLD.fullmatch(name)), None)
    if gold is None or not texts:
        return [shared] * (1 if rows.pointwise else 2)
    each = f"regexp_split_to_array(left({cells.text(gold)}, {_LONGEST}), '{_ALTERNATIVES}')"
    answers = rows.scan.derive("", f"[{_words('answer')} FOR answer IN {each}]", "VARCHAR[][]").sql
    sides = []
    for text in texts:
        # Splitting the response into words too would take longer than all the rest of reading.
        own = rows.scan.derive("", f"lower(left({text}, {_LONGEST}))").sql
        found = f"list_sum([strlen(word) * contains({own}, word)::INT FOR word IN words])"
        both = rows.scan.derive("", f"[{found} FOR words IN {answers}]", "HUGEINT[]").sql
        whole = f"strlen(list_aggr({answers}[place], 'string_agg', ''))"
        recall = f"list_max([letters / {whole} FOR letters, place IN {both}])"
        precision = f"list_max({both}) / nullif(strlen({own}), 0)"
        sides.append(shared | dict(zip(OVERLAPS, (recall, precision), strict=True)))
    return sides


def _words(text: str) -> str:
    return rf"list_distinct(regexp_extract_all(lower({text}), '[\pL\pN]+'))"
