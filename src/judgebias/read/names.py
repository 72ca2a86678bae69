"""The roles that a column can play, and the names by which each is known."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import product

from judgebias.model.vocabulary import COUNTED

RATERS = tuple(f"human_{number}" for number in range(1, 10))
DEPENDENCE = ("weight", "cluster")
"""These roles are given last, in layout/infer/dependence.py, which also has their names."""
REFERENCE_ITEM = "item.reference"
"""The role of the reference's ids, where `item` is needed for the source's."""
TRACE = "traceid"
OF_A_TRACE = (TRACE, "requestid", "timestamp", "createdat", "starttime", "time")
USAGE = ("tokens", "cost")
SINGLE = ("response", *COUNTED.values(), "system")
"""The roles that each response has; a pair has them twice."""
PAIRED = tuple(f"{role}_{side}" for role in SINGLE for side in "ab")
TWO_SCORES = ("score", "reasoning", "human")
"""What each side has as well, where a row scores both."""

_SIDED = {
    "system": "system model generator model_name system_name",
    "response": "response answer output completion text actual_output output_text",
    **{stem: f"{stem} {stem.removesuffix('s')}_count" for stem in COUNTED.values()},
    "len": "len length chars",
}


def _spellings() -> dict[str, list[str]]:
    """Each role's names, the surest first."""
    names = {
        "item": "item item_id question_id prompt_id qid example_id sample_id task_id doc_id uid id",
        "turn": "turn",
        "repeat": "repeat repetition trial epoch",
        "prompt": "prompt question instruction query input user_input input_text",
        "judge": "judge judge_model judge_name annotator evaluator grader rater judge_id "
        "evaluation_model grader_model evaluator_model",
        "verdict": "verdict judge_verdict winner choice pick_ab verdict_ab decision preference "
        "preferred vote judgment judgement label result",
        "verdict_swapped": "verdict_swapped winner_swapped choice_swapped swapped_verdict "
        "swapped_winner pick_ba verdict_ba verdict_reversed verdict_flipped",
        "p_a": "p_a prob_a probability_a",
        "p_a_swapped": "p_a_swapped prob_a_swapped",
        "score": "score judge_score llm_score rating grade",
        "order": "order",
        "inconsistent": "inconsistent positional_inconsistent position_inconsistent",
        "human": "human human_label human_verdict human_winner human_choice human_score "
        "human_rating gold_label human_judgement human_judgment human_preference human_vote "
        "human_grade oracle_label",
        "metric": "metric criterion",
        "reasoning": "reasoning explanation rationale justification reason judge_reasoning "
        "judge_reply judge_reason judge_explanation",
        "reasoning_swapped": "reasoning_swapped",
        "failure": "failure",
        "failure_swapped": "failure_swapped",
        "status": "status passed success",
        "lower_is_better": "lower_is_better",
        "judge_cached": "judge_cached",
        "judge_stopping": "judge_stopping",
        "judge_tuned": "judge_tuned",
        "tokens": "judge_tokens tokens total_tokens",
        "cost": "judge_cost cost cost_usd total_cost",
    }
    names |= {role: f"{role} rater_{role[-1]} annotator_{role[-1]}" for role in RATERS}
    for side, number in ("a1", "b2"):
        scores = (f"{s}_{end}" for end in (side, number) for s in ("score", "rating", "grade"))
        names[f"score_{side}"] = " ".join(scores)
        names[f"reasoning_{side}"] = f"reasoning_{side} reason_{side} explanation_{side}"
        names[f"human_{side}"] = f"human_{side} human_score_{side}"
    # A name is never enough for these: they come from an option, or from the values.
    names |= dict.fromkeys(("p_b", "margin_a", "margin_b", "first", "swapped", "merged"), "")
    names |= dict.fromkeys(DEPENDENCE, "")
    found = {role: spelled.split() for role, spelled in names.items()}
    for role, stems in _SIDED.items():
        found[role] = stems.split()
        for side, number in ("a1", "b2"):
            found[f"{role}_{side}"] = [
                name
                for stem in stems.split()
                for name in (f"{stem}_{side}", f"{side}_{stem}", f"{stem}_{number}")
            ]
    return found


@lru_cache(maxsize=2**14)
def squeezed(name: str) -> str:
    """The name without case, spaces or punctuation: `Model A` and `model_a` are one."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def key_of(name: str) -> str:
    """What a typed name is matched by."""
    return squeezed(name) or name.strip()


SPELLINGS = {role: list(map(squeezed, names)) for role, names in _spellings().items()}
_ROLE_OF = {name: role for role, names in SPELLINGS.items() for name in names}
ROLES = tuple(SPELLINGS)
OUTCOMES = ("verdict", "p_a", "score")
VAGUE = ("judgment", "judgement", "label", "result")
METRIC = re.compile(
    r"[a-z]{3,}(?:ness|ity|ence|ency|ancy|ance)(?!d)|accura|precision|recall|quality|overall|tone|"
    r"style|safety|hallucinat|faithful|grounded|relevan|correct|helpful|alignment|grammar|toxic",
    re.IGNORECASE,
)
FAULT = re.compile(
    "toxic|hallucinat|bias|harm(?!less)|violen|hate|sexual|malicious|risk|defect|error|leak|"
    "contradict|misuse|perplex|noise.?sensitiv|violat|(?<!pass)(?<!pass.)(?<!or.)fail",
    re.IGNORECASE,
)
"""In the name of a score of which less may be better."""
_GOOD = re.compile(
    # Of which more is better.
    "pass(?:ed|es|ing)?|(?:correct|faithful|helpful|useful|truthful|harmless|grounded|complete|"
    "concise|polite|natural|appropriate|thorough|friendl[iy])(?:ness)?|accura(?:cy|te)|acc|"
    "relevan(?:ce|cy|t)|(?:coheren|fluen|consisten|adheren|complian|equivalen)(?:ce|cy|t)|quality|"
    "safe(?:ty)?|clarity|clear|tone|facts?|factual(?:ity)?|precision|recall|similarity|match|"
    "exact|em|bleu|gleu|rougel?|meteor|bertscore|valid(?:ity)?|good(?:ness)?|honest(?:y)?|"
    "readability|creativity|empathy|professionalism|engagement|engaging(?:ness)?|alignment|"
    "coverage|completion|resolution|resolved|solved|following|follows|retention|utilization|"
    "understandability|informativeness|present|levenshtein|"
    "ok|acceptable|grammar|style|satisfaction|usability|efficiency|reward|stars|"
    # What says nothing against that.
    "scores?|grades?|graded|ratings?|overall|final|mean|avg|average|total|value|result|verdict|"
    "label|pred(?:icted)?|judge?ment|"
    "decision|judges?|grader|evaluator|eval|evaluation|metrics?|rubric|llm|model|"
    "gpt|claude|gemini|llama|ai|auto|answers?|responses?|outputs?|context(?:ual)?|retrieval|"
    "semantic|summary|summarization|instructions?|prompt|task|tool|call|goal|agent|intent|"
    "knowledge|conversation|role|entity|entities|reference|reasoning|json|qa|norm(?:alized)?|feedback|"
    "topic|turn|argument|string|mode|nv|pro|"
    r"is|per|with|and|of|at|geval|swapped|ab|ba|\d+|[abfgkov]"
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_PLAIN = (
    r"per[\W_](?:judge|model|system|metric)|"
    "scores?|ratings?|grade|value|verdicts?|winners?|result|label|choice|pick|judges?|llm|eval|"
    "evaluation|metrics?|feedback|outputs|pass|passed|ab|\\d+to\\d+"
)
_AROUND_A_LEVEL = re.compile(
    rf"^(?:(?:{_PLAIN})[\W_]+)+|(?:/v\d+)?(?:(?:^|[\W_]+)(?:{_PLAIN}))+$", re.IGNORECASE
)
_BESIDE = _ROLE_OF | {
    squeezed(name): role
    for role, names in {
        "prompt": "inputs request user_query user_message question_text",
        "response": "pred prediction hypothesis generation reply summary outputs generated "
        "generated_answer response_text answer_text",
        "reasoning": "notes comment critique evidence",
        "status": "pass label result verdict",
        "verdict_swapped": "ba swapped reversed winner_ba ba_winner",
    }.items()
    for name in names.split()
}
"""More spellings, which are safe only as a part of a name."""


@lru_cache(maxsize=2**14)
def words(name: str) -> tuple[str, ...]:
    """`oldAnswer2` and `old_answer_2` are both old, answer and 2."""
    return tuple(word.casefold() for word in _WORD.findall(name))


def is_known_good(in_name: Iterable[str]) -> bool:
    """Whether a name in these words is one of a score of which more is better."""
    every = list(in_name)
    return bool(every) and all(map(_GOOD.fullmatch, every))


def without(name: str, part: str) -> str:
    """The rest of a name that has these words in a row; else the name as it is."""
    whole, some = words(name), words(part)
    if not some:
        return name
    for at in reversed(range(len(whole) - len(some) + 1)):
        if whole[at : at + len(some)] == some:
            return "_".join(whole[:at] + whole[at + len(some) :])
    return name


def has_third_side(name: str, names: Iterable[str]) -> bool:
    """Whether side a's column has a fellow for c, as `answer_a` has in `answer_c`."""
    rests = {third: without(name, first) for first, third in ("ac", "13")}
    return any(
        name != rest == without(other, third) != other
        for other in names
        for third, rest in rests.items()
    )


def level_of(name: str) -> str:
    """The metric, judge or system that a column is named after: `tone_score` is of tone."""
    level = _AROUND_A_LEVEL.sub("", name[:300])
    outer, _, inner = level.partition(".")
    return inner if inner == outer else level


def crossed(names: list[str]) -> dict[str, tuple[str, str]]:
    """Whose each column is and its metric, if several have a column for each of several metrics."""
    levels = {level_of(name): name for name in names}
    first = level_of(names[0])
    for cut in re.finditer(r"[\W_]+", first):
        head, tail = first[: cut.end()], first[cut.start() :]
        heads = [level.removesuffix(tail) for level in levels if level.endswith(tail)]
        tails = [level.removeprefix(head) for level in levels if level.startswith(head)]
        if not (len(heads) > 1 and len(tails) > 1 and len(heads) * len(tails) == len(names)):
            continue
        grid = {cut[0].join(both): both for both in product(heads, tails)}
        metric_first, metric_last = (any(map(METRIC.search, parts)) for parts in (heads, tails))
        if grid.keys() == levels.keys() and metric_first != metric_last:
            if metric_first:
                grid = {level: (owner, metric) for level, (metric, owner) in grid.items()}
            return {
                levels[level]: (level_of(owner) or owner, metric)
                for level, (owner, metric) in grid.items()
            }
    return {}


def role_beside(name: str, level: str) -> str | None:
    """The role that the column plays for one metric, judge or system, if it is named after it."""
    if (rest := without(name, level)) == name:
        return None
    rest = re.sub(r"(?:^|_)(?:v_\d+|judges?|llm|metrics|scores|feedback|outputs)(?=_)", "", rest)
    return _BESIDE.get(squeezed(rest))


def role_by_last_word(name: str) -> str | None:
    found = (_BESIDE.get("".join(words(name)[-size:])) for size in (2, 1))
    return next((role for role in found if role and role not in PAIRED), None)


def header_likeness(cells: Iterable[str], mapped: Mapping[str, str]) -> int:
    """How surely the cells are a header: a point for each role, and another for a verdict."""
    known = _ROLE_OF | {squeezed(name): role for role, name in mapped.items()}
    found = {known.get(squeezed(cell)) for cell in cells if len(cell) < 200} - {None}
    return len(found) + (not found.isdisjoint(OUTCOMES))


def may_be_a_fault(name: str) -> bool:
    return not is_known_good(words(name))
