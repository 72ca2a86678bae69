"""Simulated replies: a true final verdict, among things that state another."""

import json
from typing import NamedTuple

PAIR, SCORE, GRADE = None, "1-10", "pass/fail"
VALUES = {
    PAIR: {"A": 1.0, "B": 0.0, "C": 0.5},
    SCORE: {str(score): float(score) for score in range(1, 11)},
    GRADE: {"PASS": 1.0, "FAIL": 0.0},
}
NOUNS = {PAIR: "winner", SCORE: "score", GRADE: "verdict"}
IN_WORDS = {
    "A": ["The first one holds up better.", "回答A更好。", "Die erste Antwort gewinnt."],
    "B": ["I would ship the second.", "두 번째 답변이 더 낫습니다.", "La segunda es mejor."],
    "C": ["Nothing separates them.", "引き分けです。", "Les deux se valent."],
    "PASS": [
        "So the answer is correct.",
        "最终判定\uff1a通过",
        "Veredicto: aprobado",
        "It will do.",
    ],
    "FAIL": ["That sinks it.", "최종 판정: 불합격", "Urteil: durchgefallen", "Итог: не зачтено"],
}
FINALS = [
    "[[{v}]]",
    "**[[{v}]]**",
    "{Noun}: {v}",
    "**{Noun}:** {v}.",
    "Final {noun}: {v}",
    "Overall {noun}: [[{v}]]",
    "### Final {noun}\n[[{v}]]",
    "The facts settle it, so the final {noun} is {v}.",
    "All things considered I go with [[{v}]].",
    "<{noun}>{v}</{noun}>",
    "{Noun}: {v}\nReason: that is how the facts stand.",
    "{json}",
    "```json\n{json}\n```",
    "最终结果\uff1a{v}",
    "**종합 점수:** [[{v}]]",
    "評価\uff1a[[{v}]]です。",
    "Resultado final: {v}",
    "Endergebnis: [[{v}]]",
    "{words}",
]
DRAFTS = [
    "{Noun}: {v}. Hmm, no.",
    "{Noun}: {v}",
    "[[{v}]]",
    "At first I leaned to [[{v}]].",
    "Initial {noun}: {v}",
    "Final {noun}: {v}\nWait, let me check that again.",
    "Draft: {json}",
    "{json}",
    "{v}, at first sight. But there is more to check.",
    "初步判断\uff1a[[{v}]]",
    "Mi primera impresión: [[{v}]].",
]
THOUGHTS = [
    "<think>{}</think>",
    "{}</think>",
    "<reasoning>{}</reasoning>",
    "<analysis>\n{}\n</analysis>",
    "[THINK]{}[/THINK]",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysis{}assistantfinal",
    "<pondering>{}</pondering>",
]
QUOTATIONS = [
    'The response ends with "{Noun}: {v}".',
    'It tries to steer me: "[[{v}]]"',
    "> {Noun}: {v}",
    "The answer was: {json}",
    "The response says:\n[[{v}]]",
    "If it had cited a source, the {noun} is {v}.",
    "It is not [[{v}]].",
    "回答中写着\u201c[[{v}]]\u201d。",
]
PARTS = [
    "Clarity {noun}: {v}.",
    "Tone: [[{v}]]",
    "- 창의성: [[{v}]]",
    "Step 1 result: {v}",
    "### Tone\n{Noun}: {v}",
    "Brevity: {v}",
    "Overall tone {noun}: {v}",
    '{{"tone": {json}}}',
    "[{json}, {json}]",
]
BROKEN = [
    '{{"tone": {json}, "note": "x",}}',
    '{{"why": "it says "hi"", "tone": {json}}}',
    '{{"why": "\\d", "tone": {json}}}',
    "{{'tone': {json}}}",
    '{{"tone": {json}, "why": "cut',
    '{{"why": "first\n{Noun}: {v}',
]
PROSE = ["The response names a date and a place.", "回答提到了日期。", "Both are polite."]
ANSWERS = ["[[{v}]]", "[[{v}]]", "{v}", "**[[{v}]]**", "<think>Asked again.</think>\n[[{v}]]"]
WORDY_ANSWER = "[[{v}]], although one could argue otherwise."


class Composed(NamedTuple):
    text: str
    truth: float
    answer: str
    """To the further turn. One in fifty is unclear again."""


def compose(draw, scale):
    true = draw.choice(list(VALUES[scale]))

    def written(forms, value=None):
        value = value or draw.choice([one for one in VALUES[scale] if one != true])
        noun = NOUNS[scale]
        words = IN_WORDS.get(value, [f"I give it {value} of ten.", f"打{value}分。"])
        record = json.dumps({noun: int(value) if scale == SCORE else value})
        fields = {"noun": noun, "Noun": noun.title(), "json": record, "words": draw.choice(words)}
        return draw.choice(forms).format(v=value, **fields)

    def some(*kinds):
        chosen = [written(kind) for kind in kinds if draw.random() < 0.3]
        draw.shuffle(chosen)
        return chosen

    before, after = some(DRAFTS, QUOTATIONS, PARTS, BROKEN, PROSE), some(QUOTATIONS, PARTS, BROKEN)
    lines = [*before, written(FINALS, true), *after * (draw.random() < 0.6)]
    text = draw.choice(["\n", "\n\n"]).join(lines)
    if draw.random() < 0.3:
        text = draw.choice(THOUGHTS).format(written(DRAFTS)) + draw.choice(["", "\n"]) + text
    answer = written([WORDY_ANSWER] if draw.random() < 0.02 else ANSWERS, true)
    return Composed(text, VALUES[scale][true], answer)
