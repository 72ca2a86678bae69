import pytest

from tests.read.formats.samples import JUDGE, cases


@pytest.fixture(scope="session")
def inspect_logs(tmp_path_factory):
    """Logs that Inspect writes with its mock model, by name. All are of `cases(8)`."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes, model_graded_qa

    folder = tmp_path_factory.mktemp("inspect")
    drawn = cases(8)

    def mock(name, reply):
        def generate(messages, *_):
            output = ModelOutput.from_content(name, reply(messages[-1].text))
            # Without this, Inspect would fetch a tokenizer to count with.
            output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
            return output

        return get_model(f"mockllm/{name}", custom_outputs=generate, memoize=False)

    def answer(side):
        texts = {case.prompt: case.scored()[side][1] for case in drawn}
        return lambda asked: texts.get(asked, "GRADE: C")

    def crash(asked):
        if "Question 5?" in asked:
            raise ConnectionError("The provider is down.")
        return "Old word"

    def grade(asked):
        if "Question 0?" in asked:
            return "I cannot say."
        if "Question 1?" in asked:
            raise ConnectionError("The grader is down.")
        return "GRADE: C" if "New word" in asked else "GRADE: P"

    def log(name, model, graded=True, extra=()):
        task = Task(
            name="quiz",
            dataset=[Sample(case.prompt, target="word", id=case.item) for case in drawn],
            scorer=[*extra, model_graded_qa(partial_credit=True)],
        )
        [done] = eval(
            task,
            model,
            model_roles={"grader": mock(JUDGE, grade)} if graded else None,
            log_dir=str(folder / "raw"),
            display="none",
            fail_on_error=False,
            log_realtime=False,
        )
        for suffix in "eval", "json":
            write_eval_log(done, folder / f"{name}.{suffix}")

    with pytest.MonkeyPatch.context() as patch:
        for variable in "XDG_DATA_HOME", "XDG_CACHE_HOME":
            patch.setenv(variable, str(folder / "home"))
        log("old", mock("old", answer(0)))
        log("new", mock("new", answer(1)))
        log("old_retuned", mock("old", answer(1)))
        log("crashed", mock("old", crash))
        log("alone", mock("old", answer(0)), graded=False, extra=[includes()])
    return folder
