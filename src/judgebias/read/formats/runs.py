"""Files that each hold one run, read together: which names are one system, and one item."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from judgebias.read.formats.converted import EXPECTED, Converted, Row
from judgebias.read.formats.files import File

_SYSTEMS = ("system", "system_a", "system_b")


@dataclass(frozen=True)
class Survey:
    labels: dict[Path, str]
    rerun: frozenset[str]
    """Systems that the same judge graded on the same item in two of the files."""
    ids_clash: bool
    """Whether different tasks use one id for different prompts."""

    def apply(self, file: File, rows: Iterable[Row], out: Converted) -> Iterator[Row]:
        # In a trend the runs are periods, through which each system is followed.
        are_rivals = not file.options.over or file.options.by == "system"
        for row in rows:
            if self.ids_clash and row.get("task"):
                row["item"] = f"{row['task']}/{row['item']}"
            for role in _SYSTEMS:
                if are_rivals and (system := row.get(role)) in self.rerun:
                    row[role] = f"{system} ({self.labels.get(file.path, file.path.name)})"
                    out.models[row[role]] = out.models.get(str(system), str(system))
                    out.warn(
                        "Several files hold a run of {} on the same items. Each counts as a system "
                        "of its own, named after its file.",
                        system,
                    )
            yield row


def survey(files: Mapping[File, Iterable[Row]]) -> Survey:
    prompts: dict[int, tuple[object, int]] = {}
    # Keyed both without and with the task, since which applies is known only at the end.
    graded_in: dict[tuple[bool, int], File] = {}
    rerun: dict[bool, set[str]] = defaultdict(set)
    ids_clash = False
    for file, rows in files.items():
        for row in rows:
            task, prompt = row.get("task"), hash(row["prompt"])
            first_task, first_prompt = prompts.setdefault(hash(row["item"]), (task, prompt))
            ids_clash |= task != first_task and prompt != first_prompt
            for system in filter(None, map(row.get, _SYSTEMS)):
                call = (system, row["judge"], row["metric"], row["item"])
                for by_task, key in (False, call), (True, (task, call)):
                    if graded_in.setdefault((by_task, hash(key)), file) is not file:
                        rerun[by_task].add(system)
    return Survey(_labels(list(files)), frozenset(rerun[ids_clash] - {EXPECTED}), ids_clash)


def _labels(files: list[File]) -> dict[Path, str]:
    """The first part of their paths that tells all of the files apart."""
    for labels in [file.stem for file in files], [file.path.parent.name for file in files]:
        if len(set(labels)) == len(files):
            return {file.path: label for file, label in zip(files, labels, strict=True)}
    return {file.path: file.name for file in files}
