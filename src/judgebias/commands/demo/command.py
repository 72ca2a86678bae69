"""`demo`: writes a simulated A/B test as files, and analyses them as a user would."""

from __future__ import annotations

import csv
import inspect
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebias.commands.compare.command import compare
from judgebias.commands.demo.result import Demo
from judgebias.commands.demo.simulation import judge as demo_judge
from judgebias.commands.demo.simulation.experiment import NEW, OLD, CsvRow, experiment
from judgebias.commands.demo.simulation.grader import grading
from judgebias.commands.demo.simulation.releases import releases
from judgebias.commands.demo.simulation.traffic import traces
from judgebias.model.errors import InputError
from judgebias.model.text import Command, Option
from judgebias.workflow.pages import page
from judgebias.workflow.presented import Presented
from judgebias.write.files import write_whole
from judgebias.write.seals import page_to_seal, sealed


def run_demo(folder: Path) -> Demo:
    simulated = experiment()
    kept: list[Path] = []

    def leave(name: str, content: bytes) -> Path:
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not (path.is_file() and path.read_bytes() == content):
                kept.extend(filter(None, [write_whole(path, content, keep_old=True)]))
        except OSError as error:
            raise InputError(
                Option("out", str(folder)),
                f": cannot write {name} there ({error.strerror}). Name another folder.",
            ) from error
        return path

    verdicts = leave("verdicts.csv", _csv(simulated.verdicts))
    labels = leave("labels.csv", _csv(simulated.labels))
    leave("pairs.csv", _csv(simulated.pairs))
    leave("judge.py", inspect.getsource(demo_judge).encode())
    for name, tables in (("releases", releases()), ("traces", traces())):
        for stem, rows in tables.items():
            leave(f"{name}/{stem}.csv", _csv(rows))
    comparison = compare(verdicts, system=NEW, baseline=OLD, reference=labels)
    comparing = Command("compare", (str(verdicts),))
    command = comparing.given(reference=str(labels), system=NEW, baseline=OLD).written("shell")
    report = page(_marked(comparison), command=command)
    return Demo(
        comparison=comparison,
        compare_command=command,
        truth=simulated.truth,
        verdicts=verdicts,
        grades=leave("grades.csv", _csv(grading().rows)),
        report=leave("report.html", sealed(page_to_seal(report), "report")),
        kept=tuple(kept),
    )


def _marked(result: Presented) -> Presented:
    """The report may be passed on without the screen that says what it is."""
    said = "This is a simulation: the answers, the judge and the human labels are made up."
    first, *others = result.inputs
    inputs = (replace(first, notes=(said, *first.notes)), *others)
    return result._of(replace(result, inputs=inputs), result._loaded)


def _csv(rows: Sequence[CsvRow]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
