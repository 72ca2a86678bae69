"""A saved judge as an Inspect scorer: `Task(..., scorer=saved_judge("judge.toml"))`."""

from inspect import signature

from inspect_ai.scorer import Score, mean, scorer, stderr

import judgebias


@scorer(metrics=[mean(), stderr()])
def saved_judge(path: str):
    judge = judgebias.load_judge(path, asynchronous=True)

    async def score(state, target) -> Score:
        given = state.metadata | {
            "response": state.output.completion,
            "prompt": state.input_text,
            "reference": "\n".join(target) or None,
        }
        try:
            said = await judge.explain(**{n: given.get(n) for n in signature(judge).parameters})
        except judgebias.RunError as error:
            return Score.unscored(reason="grader_failed", explanation=str(error))
        value = said.value if said.passed is None else said.passed
        return Score(value=float(value), explanation=said.reasoning)

    return score
