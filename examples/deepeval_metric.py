"""A saved judge as a DeepEval metric: `SavedJudge(load_judge("judge.toml", asynchronous=True))`."""

from inspect import signature

from deepeval.metrics import BaseMetric
from deepeval.utils import get_or_create_event_loop

import judgebias


class SavedJudge(BaseMetric):
    """A judge that gives a score needs `at_least`, the lowest score that passes."""

    def __init__(self, judge, at_least: float | None = None):
        self.judge, self.at_least, self.evaluation_model = judge, at_least, judge.__name__
        self.threshold = 0.5 if at_least is None else at_least

    @property
    def __name__(self):
        return self.judge.__name__

    def measure(self, test_case, *args, **kwargs):
        return get_or_create_event_loop().run_until_complete(self.a_measure(test_case))

    async def a_measure(self, test_case, *args, **kwargs):
        self.score = self.reason = self.error = self.success = None
        given = (test_case.metadata or {}) | {
            "response": test_case.actual_output,
            "prompt": test_case.input,
            "reference": test_case.expected_output,
        }
        wanted = {name: given.get(name) for name in signature(self.judge).parameters}
        try:
            said = await self.judge.explain(**wanted)
        except judgebias.RunError as error:
            self.error = str(error)
            return None
        if (said.passed is None) == (self.at_least is None):
            raise ValueError("Give at_least for a judge that gives a score, and for no other.")
        self.score = float(said.value if said.passed is None else said.passed)
        self.reason, self.success = said.reasoning, self.score >= self.threshold
        return self.score
