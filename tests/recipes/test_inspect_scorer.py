"""examples/inspect_scorer.py in Inspect itself, which sends no telemetry unless it is set up to."""

from statistics import fmean

from tests.recipes.quiz import EXAMPLES, ROWS, shown


def answer(messages, *_):
    from inspect_ai.model import ModelOutput, ModelUsage

    [response] = [row["response"] for row in ROWS if row["prompt"] == messages[-1].text]
    output = ModelOutput.from_content("mock", response)
    # Without this, Inspect would fetch a tokenizer to count with.
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def test_the_log_holds_the_judges_verdicts(saved, tmp_path, monkeypatch):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model

    monkeypatch.delenv("INSPECT_TELEMETRY", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.syspath_prepend(EXAMPLES)
    manual = {"__name__": "manual"}
    exec(shown("Inspect"), manual)
    samples = [
        Sample(row["prompt"], target=row["reference"], metadata={"label": row["human"]})
        for row in ROWS
    ]
    [log] = eval(
        Task(dataset=samples, scorer=manual["quiz"]().scorer),
        get_model("mockllm/mock", custom_outputs=answer, memoize=False),
        log_dir="logs",
        display="none",
        log_realtime=False,
    )
    [score] = log.results.scores
    assert (log.status, score.scored_samples, score.unscored_samples) == ("success", 10, 2)
    assert score.metrics["mean"].value == fmean(saved.scores[2:])
    saved.check(log.location)
