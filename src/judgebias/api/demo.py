"""`demo`: writes a simulated A/B test as files, and analyses them as a user would."""

from __future__ import annotations

import csv
import inspect
import io
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebias.api.audit import audit
from judgebias.api.compare import compare
from judgebias.api.presented import Presented, report_of
from judgebias.model.demo import Demo
from judgebias.model.errors import InputError
from judgebias.model.text import Command, Option
from judgebias.simulate import demo_judge
from judgebias.simulate.demo import NEW, OLD, Row, experiment
from judgebias.simulate.demo_grader import grading


def run_demo(folder: Path) -> Demo:
    simulated = experiment()
    kept: list[Path] = []

    def leave(name: str, text: str) -> Path:
        path = folder / name
        try:
            kept.extend(_write(path, text.encode()))
        except OSError as error:
            raise InputError(
                Option("out", str(folder)),
                f": cannot write {name} there ({error.strerror}). Name another folder.",
            ) from error
        return path

    verdicts = leave("verdicts.csv", _csv(simulated.verdicts))
    labels = leave("labels.csv", _csv(simulated.labels))
    comparison = compare(verdicts, system=NEW, baseline=OLD, reference=labels)
    auditing = Command("audit", (str(verdicts),)).given(reference=str(labels))
    command = replace(auditing, name="compare").given(system=NEW, baseline=OLD).written("shell")
    return Demo(
        audit=audit(verdicts, reference=labels),
        audit_command=auditing.written("shell"),
        comparison=comparison,
        compare_command=command,
        truth=simulated.truth,
        verdicts=verdicts,
        labels=labels,
        grades=leave("grades.csv", _csv(grading().rows)),
        pairs=leave("pairs.csv", _csv(simulated.pairs)),
        judge=leave("judge.py", inspect.getsource(demo_judge)),
        report=leave("report.html", report_of(_marked(comparison), command=command)),
        kept=tuple(kept),
    )


def _marked(result: Presented) -> Presented:
    """The report may be passed on without the screen that says what it is."""
    said = "This is a simulation: the answers, the judge and the human labels are made up."
    first, *others = result.inputs
    inputs = (replace(first, notes=(said, *first.notes)), *others)
    return result._of(replace(result, inputs=inputs), result._loaded)


def _csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _write(path: Path, content: bytes) -> list[Path]:
    """Write the file. One with other content is renamed first, and its new name returned."""
    path.parent.mkdir(parents=True, exist_ok=True)
    kept = []
    if path.exists() and path.read_bytes() != content:
        names = (path.with_stem(f"{path.stem}.kept-{number}") for number in itertools.count(1))
        kept.append(path.rename(next(name for name in names if not name.exists())))
    path.write_bytes(content)
    return kept
