"""A saved judge as a promptfoo assertion. promptfooconfig.yaml shows how to name it."""

from inspect import signature
from pathlib import Path

import judgebias

JUDGE = Path(__file__).with_name("judge.toml")
PROMPT = "question"  # The variable that holds the prompt.
AT_LEAST = None  # For a judge that gives a score: the lowest score that passes.


async def ask(output, context):
    judge = judgebias.load_judge(JUDGE, asynchronous=True)
    given = context["vars"] | {"response": output, "prompt": context["vars"][PROMPT]}
    said = await judge.explain(**{name: given.get(name) for name in signature(judge).parameters})
    if (said.passed is None) == (AT_LEAST is None):
        raise ValueError("Set AT_LEAST for a judge that gives a score, and for no other.")
    score = float(said.value if said.passed is None else said.passed)
    threshold = 0.5 if AT_LEAST is None else AT_LEAST
    return {
        "pass": score >= threshold,
        "score": score,
        # promptfoo takes a fail without a reason for a pass.
        "reason": said.reasoning or "The judge gave no reason.",
        "metadata": {"graderError": False, "threshold": threshold, "promptVariable": PROMPT},
    }
