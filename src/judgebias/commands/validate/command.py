"""The function `validate`: its steps in order, and the result that users hold."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

from judgebias.commands.validate import calculation
from judgebias.commands.validate.baseline import with_baseline
from judgebias.commands.validate.headline import headline
from judgebias.commands.validate.layout import validate_layout
from judgebias.commands.validate.options import Options, Requirements
from judgebias.commands.validate.result import Validation
from judgebias.commands.validate.review import check_out, with_texts, write_review
from judgebias.commands.validate.words import gate_reason
from judgebias.evidence import FIGURES
from judgebias.model.errors import InputError
from judgebias.model.grading import FigureName
from judgebias.model.phrases import listing
from judgebias.model.results import Claim, plain, warned
from judgebias.model.text import Option, fill
from judgebias.report.document import Layout
from judgebias.workflow.asking import labels_question
from judgebias.workflow.bars import parsed
from judgebias.workflow.checks import check_between
from judgebias.workflow.command import command
from judgebias.workflow.destination import files_read
from judgebias.workflow.gates import gate_of
from judgebias.workflow.loading import load_for
from judgebias.workflow.presented import Presented

_NAMES: tuple[FigureName, ...] = get_args(FigureName)


class ValidateResult(Presented, Validation):
    """What `validate` returns: `judges`, best first."""

    def _layout(self) -> Layout:
        return validate_layout(self)

    def require(self, requirements: Requirements | None = None, /, **figures: float) -> None:
        """Raise AssertionError unless `--require` would pass: `require(specificity=0.8)`.

        Without arguments, this checks what `validate` was given.
        """
        __tracebackhide__ = True
        required = _required(requirements) | _required(figures or None)
        gate = _gated(self, required).gate if required else self.gate
        if gate is None:
            raise InputError("Say what is required, such as require(specificity=0.8).")
        self._insist(gate)

    def _rows(self) -> Iterable[object]:
        columns: tuple[str, ...] = (
            "judge",
            "metric",
            "could_be_best",
            "labels",
            *_NAMES,
            "confusion",
            "usage",
        )
        columns += ("gain", "fixed", "broken")
        for one in self.judges:
            yield {
                name: plain(value) for name in columns if (value := getattr(one, name)) is not None
            }


@command(Options)
def validate(options: Options) -> ValidateResult:
    """Hold each judge's grades or verdicts against people's, response by response.

    Example:
        >>> (grader,) = validate("judgebias-demo/grades.csv").judges
        >>> grader.confusion
        Confusion(tp=92, fp=24, fn=5, tn=29)
    """
    check_between("coverage", options.coverage, 0, 1, "0.9")
    required = _required(options.require)
    check_out(options.out, options.html, ())  # what can be refused before a long read
    kept = options.judge if options.baseline is None else None
    loaded = load_for(options, options.source, weighs=True, judge=kept)
    if options.baseline is not None:
        loaded, baseline = with_baseline(loaded, options)
        options = replace(options, baseline=baseline)
    loaded.check_one_kind()
    if not loaded.has_labels and (question := labels_question(loaded)):
        raise question
    check_out(options.out, options.html, files_read(loaded.inputs))
    record, reviews = calculation.validate(loaded.tables, loaded.references, options)
    record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
    if required:
        record = _gated(record, required)
    if options.out is not None:
        write_review(reviews, loaded, Path(options.out).expanduser())
        record = replace(record, out=str(options.out))
    if loaded is not options.source:  # `overview` shows no examples, and reads the file once.
        record = with_texts(record, loaded)
    record = warned(record)
    return ValidateResult._of(replace(record, headline=headline(record)), loaded)


def _required(given: Requirements | None) -> dict[FigureName, float]:
    required = {}
    for written, bar in parsed("require", given, {"specificity": 0.8}).items():
        name = next((known for known in _NAMES if known == written.strip().lower()), None)
        example = Option("require", {name or "specificity": 0.8})
        if name is None:
            said = "{}: no figure is named {!r}. Use {}, as in {}."
            raise InputError(fill(said, Option("require"), written, ", ".join(_NAMES), example))
        required[name] = bar
        if not (0 < bar < math.inf if name == "leniency" else 0 <= bar < 1):
            allowed = "above 0" if name == "leniency" else "from 0 to below 1"
            said = "{}: {} needs a number {}, as in {}."
            raise InputError(fill(said, Option("require"), name, allowed, example))
    return required


def _gated(record: Validation, required: Mapping[FigureName, float]) -> Validation:
    known = dict.fromkeys(name for one in record.criteria for name in FIGURES[one.kind])
    for name in required:
        if name not in known:
            said = "{}: {} does not apply to this table, which has {}."
            advice = fill(" To make it pass or fail, give {}.", Option("pass_at"))
            raise InputError(
                fill(said, Option("require"), name, listing(known)),
                advice if "correlation" in known else "",
            )
        if name == "leniency" and required[name] >= 1 and any(c.yes_or_no for c in record.criteria):
            said = "{}: leniency is a share here. Write 0.05 for 5 points."
            raise InputError(fill(said, Option("require")))
    for low, high in (one.scale for one in record.criteria if "leniency" in FIGURES[one.kind]):
        if required.get("leniency", 0) >= high - low:
            said = "{}: leniency must be below {:g}, since the scale seems to be {:g} to {:g}."
            raise InputError(fill(said, Option("require"), high - low, low, high))
    record = calculation.held_to(record, required)
    claims = [Claim(one.decision, one.doubts) for judge in record.judges for one in judge.checks]
    return replace(record, gate=gate_of(record, claims, gate_reason(record)))
