"""Why a gate on findings passed or did not."""

from __future__ import annotations

from dataclasses import replace

from judgebias.model.findings import FindingsGate, Reason
from judgebias.model.phrases import listing
from judgebias.model.text import Mention, fill, joined

_CANNOT_FAIL: dict[Reason | None, str] = {
    "no_labels": "there are no human labels",
    "no_contrast": "no two labelled responses differ in that",
    "labels_too_alike": "the labelled responses are too few or too alike",
    "either_judge": "either of two judges could be the biased one",
    "slot_or_system": "the systems always had the same slot",
}


def explained(gate: FindingsGate) -> FindingsGate:
    return replace(gate, reason=_reason(gate))


def _reason(gate: FindingsGate) -> str:
    if gate.code == "shown":
        where: dict[str, list[str]] = {}
        for one, at in gate.failing:
            where.setdefault(one.name, []).append(one.judge + (at and f" in {at}"))
        shown = ", ".join(f"{name} ({listing(at)})" for name, at in where.items())
        return f"{gate.of.title()} was shown: {shown}."
    if gate.code == "blind":
        return "The judge does not notice a ruined answer, so it cannot be cleared of a bias."
    if gate.code == "unmeasured":
        return "None of the named findings could be measured on this data."
    if gate.code == "unshared":
        return "Most of each run is missing from the other, and the rest cannot rule out drift."
    said = ["No named finding is shown to " + ("be a bias." if gate.of == "bias" else "drift.")]
    if gate.still_open:
        said.append(f"Not ruled out: {', '.join(gate.still_open)}.")
    causes: dict[str, list[str]] = {}
    for name, reason in gate.untestable:
        causes.setdefault(_CANNOT_FAIL.get(reason, "too few items bear on that"), []).append(name)
    said += [f"This gate cannot fail on {listing(on)}: {why}." for why, on in causes.items()]
    if gate.at_odds:
        said.append(fill("It does not test agreement with people; {} does.", Mention("validate")))
    return joined(said)
