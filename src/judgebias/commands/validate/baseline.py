"""Which judges of the table `baseline` and `judge` name."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.validate import notices
from judgebias.commands.validate.options import Options
from judgebias.evidence.notices import unknown_name
from judgebias.table.pairing.subsets import judges_in, of_judges
from judgebias.workflow.loading import Loaded
from judgebias.workflow.tuning import as_remembered, name_in


def with_baseline(loaded: Loaded, options: Options) -> tuple[Loaded, str]:
    """`loaded` has every judge. With `judge`, only that one and the baseline are kept."""
    assert options.baseline is not None
    names = tuple(dict.fromkeys(name for table in loaded.tables for name in judges_in(table)))
    if len(names) < 2:
        raise notices.no_other_judge([file.name for file in loaded.source.files])
    baseline = name_in(loaded.tables, options.baseline)
    judge = options.judge and name_in(loaded.tables, options.judge, besides=baseline)
    if baseline not in names:
        raise unknown_name("baseline", baseline, names)
    if judge is not None and judge not in names:
        raise unknown_name("judge", judge, names)
    if judge == baseline:
        raise notices.its_own_baseline()
    tables, references = [], []
    for whole, reference in zip(loaded.tables, loaded.references, strict=True):
        table = whole if judge is None else of_judges(whole, judge, baseline)
        for named in (options.judge, options.baseline):
            table = as_remembered(table, reference, loaded.source, named)
        if judges_in(table):
            tables.append(table)
            references.append(reference)
    return replace(loaded, tables=tables, references=references), baseline
