import io
import shlex
import sys
import time

import pytest

from judgebias import InputError
from judgebias.model.unsure import Unsure
from judgebias.read import progress, source
from judgebias.workflow import loading
from judgebias.workflow.loading import load
from tests.read.tables import ROWS, as_csv, grid, names, numbers, save


@pytest.mark.parametrize(
    "labels",
    [
        {"item": [81, 7], "human": ["a", "tie"]},
        {"question_id": ["81", "7"], "winner": ["A", "draw"]},
        {"item": [81, 7, 9], "verdict": ["b"] * 3, "judge": ["m"] * 3, "human": ["a", "tie", ""]},
        {"item": [81, 7, 7], "verdict": ["a", "tie", "b"], "judge": ["human", "human", "m"]},
    ],
)
def test_a_reference_has_its_label_in_the_call(labels):
    reference = load(ROWS[:4], reference=labels).reference
    assert (reference.item.tolist(), numbers(reference.call.value)) == ([81, 7], [1, 0.5])
    assert reference.is_reference.all()
    assert reference.judge.names == ("human",)


def test_raters_keep_their_names_and_scores_are_numbers():
    labels = {"item": [1, 1], "rater": ["kim", "lee"], "human": [4, 2]}
    reference = load({"item": [1], "score": [3]}, reference=labels).reference
    assert reference.pointwise
    assert (names(reference.judge), numbers(reference.call.value)) == (["kim", "lee"], [4, 2])


def test_options_apply_to_the_reference_only_where_they_fit():
    loaded = load(
        {"q": [5], "pick": [1], "topic": ["t"]},
        reference={"q": [5], "human": [2]},
        column="item=q,verdict=pick",
        verdict_values="1=a,2=b",
        order="pooled",
        by="topic",
    )
    assert (loaded.reference.item[0], loaded.reference.call.value[0]) == (5, 0)
    assert [each.columns["verdict"] for each in loaded.inputs] == ["pick", "human"]


def test_a_reference_without_labels_is_refused():
    with pytest.raises(InputError, match="holds no label"):
        load(ROWS, reference={"item": [1], "human": [None]})
    with pytest.raises(InputError, match="'human': NAME"):
        load(ROWS, reference={"item": [1]})


def test_several_metrics_need_a_choice():
    rows = {"metric": ["tone", "facts"], "score": [1, 2]}
    with pytest.raises(InputError, match="'facts', 'tone'"):
        load(rows).single()
    assert len(load(rows, metric="tone").single()) == 1
    with pytest.raises(Unsure) as caught:
        load(
            {"metric": ["tone", "tone", "wit"], "system": list("xyx"), "score": [1, 2, 3]}
        ).single()
    assert [choice.options[0].value for choice in caught.value.choices] == ["tone"]


def test_the_command_reads_the_source_again(tmp_path):
    path = save(tmp_path / "it's here.csv", "my pick\n1\n")
    command = (
        load(path, column={"verdict": "my pick"}, verdict_values={1: "a"})
        .command("rank")
        .written("shell")
    )
    options = ["--column", "verdict=my pick", "--verdict-values", "1=a"]
    assert shlex.split(command) == ["judgebias", "rank", str(path), *options]


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_read_shows_progress_only_on_a_terminal(terminal, monkeypatch, tmp_path):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    def slowly(*arguments, reduce=source.reduce_file):
        time.sleep(0.1)
        return reduce(*arguments)

    for name in ("1.csv", "2.csv"):
        save(tmp_path / name, as_csv(grid(ROWS)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr(loading, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.01)
    monkeypatch.setattr(source, "reduce_file", slowly)
    load(tmp_path)
    assert "of 2 files" in sys.stderr.getvalue() if terminal else not sys.stderr.getvalue()
