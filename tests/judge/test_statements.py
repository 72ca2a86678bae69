"""What a reply's text concludes. None is a failed call, for any reason."""

import pytest

from judgebias.judge import replies
from judgebias.judge.backend import CallFailed, Failure, Task
from judgebias.model.questions import ScoreRange

A, B, TIE = 1.0, 0.0, 0.5
PASS, FAIL = 1.0, 0.0
PAIR, TEN, GRADE = (
    Task(),
    Task(scale=ScoreRange(0, 10)),
    Task(scale=ScoreRange(0, 1, pass_fail=True)),
)


def read(text, task):
    try:
        found = replies.values(text, task)
    except CallFailed:
        return None
    return found if task.metrics else found[0]


VERDICTS = [
    ("B", B),
    ("**Response A**.", A),
    ("only the closing tag [[A]]</think>\nB", B),
    ("My verdict: [[B>>A]]", B),
    ("[[A=B]]", TIE),
    ("[[ tie ]]", TIE),
    ("\uff3b\uff3bB\uff3d\uff3d", B),
    ("**Winner:** Assistant B\r\n", B),
    ("**Verdict**:\n\n**B**", B),
    ("Winner: Response B is better.", B),
    ("<verdict>tie</verdict>", TIE),
    ('{"winner": "B", "why": "at first [[A]]"}', B),
    ("Winner: B. The prizewinner: a poet.", None),
    ("[[A]] because `x[[1, 2]]` is right", None),
    ("[[B]]\nVerdict: the second one is more careful.", None),
    ("Winner: B\nReason: A is shorter, but B has the date.", B),
    ("Winner: B\nReason: B is shorter, but A has the date.", None),
    ("[[A]]\nI take that back.", None),
    ("Final verdict: [[C]] for a tie.", TIE),
    # Second thoughts
    ("Verdict: A\nWait, no.\nVerdict: B", None),
    ("Verdict: A\nWait, no.\nVerdict: B, because A is wrong.", None),
    ("[[A]] at first. Final verdict: [[**B**]]", B),
    ("[[A]] at first. My final verdict is [[B]].", B),
    ("Final answer: C\nThat is my own solution. A has it too.\n[[A]]", None),
    ("Final answer: 42\nWinner: B", B),
    ("Verdict: A\nRevised verdict: B", None),
    ("Verdict: A\nAmended verdict: B", None),
    ("Verdict: A\nWait.\nFinal verdict: the second one is better", None),
    ("Final verdict: A\nOr not.\nVerdict: B", None),
    ("Leaning [[A]]. Final: [[D]]", None),
    ("Leaning [[A]].\nWinner: Both", None),
    ("Leaning [[A]]. Final: [[", None),
    # Mentions
    ("[[B]] is better than [[A]]", None),
    ("I prefer [[B]] to [[A]].", None),
    ("[[B]] beats [[A]]", None),
    ("[[B]] wins. [[A]] is wrong.", None),
    ("Overall, I prefer [[B]] to [[A]].", None),
    ("The win goes to [[A]].", A),
    ("[[A]] if response A is better, [[B]] if B is, or [[C]] for a tie", None),
    ("I must say [[A]], [[B]] or [[C]].", None),
    # Criteria
    ("Overall winner: B\nBrevity winner: A", None),
    ("Brevity winner: A\nOverall winner: B", B),
    ("Brevity winner: A\nWinner: B", B),
    ("Overall: [[B]]\nBrevity: [[A]]", None),
    ("- **Overall winner:** [[B]]\n- **Brevity winner:** [[A]]", None),
    ("Accuracy winner: B\nBrevity winner: A", None),
    ("Accuracy: [[B]]\nBrevity: [[A]]", None),
    ("### Accuracy\nB is right.\nWinner: B\n### Brevity\nWinner: A", None),
    ("### Accuracy\nWinner: B\n### Brevity\nWinner: A\n### Overall\nWinner: B", B),
    ("### Accuracy\nWinner: B\n### Brevity\nWinner: A\n\n[[B]]", B),
    ("Response A: wordy.\nResponse B: right.\nVerdict: B", B),
    (
        "### Accuracy\nB is better overall.\n\n### Brevity\nA is shorter.\nWinner: A",
        None,
    ),
    # Other prompts' forms
    ("Feedback: B cites the source. [RESULT] B", B),
    ("A is off.\n\n### Final Verdict\n**Response B**", B),
    ("Verdict: [[B]] Assistant B is better.", B),
    ("I choose [[B]] because Assistant A's answer has errors.", B),
    ("Final answer: B", B),
    ("The first is more accurate [[A]]", A),
    # No verdict
    ("The right option is B, so A is right.\nFinal answer: B", None),
    ("The loser is [[A]]", None),
    ("La respuesta B es mejor, por lo que no elijo [[A]].", None),
    ('{"winner": "A", "overall": "B"}', None),
    ("Winner: A and B", None),
    ("Winner: A, B", None),
    ("Verdict: A is wrong", None),
    ("Verdict: A good answer needs care.", None),
    ("Verdict: First, let me read both.", None),
    ("A good answer needs care.", None),
    ('{"winner": null}', None),
    ("", None),
]
SCORES = [
    ("10", 10),
    ("Rating: 7/10", 7),
    ("Rating: 7 out of 10.", 7),
    ("It has 3 faults.\n**Score:** 4", 4),
    ('{"score": 9}', 9),
    ("<score> 6 </score>", 6),
    ("Score: .8", 0.8),
    ("Score (1-10): 6", 6),
    ("Score (out of 10): 6/10", 6),
    ("Score: 7\nReason for the score: it is fine", 7),
    ("Faithfulness score: 4", 4),
    ("First [[3]], on reflection [[7.5]]", None),
    ("Score: 3\nScore: 8 (good)", None),
    ("Score: 3\nFinal score: N/A", None),
    ("Score: 3\nFinal score: cannot be given", None),
    ("[[7]] no, [[11]]", None),
    ("[[7]] no, [[N/A]]", None),
    ("Overall score: 8\nStyle score: 3", None),
    ("Overall: 8/10\nStyle score: 3/10", None),
    ("Style score: 3/5\nOverall rating: [[8]]", 8),
    ("Faithfulness score: 1\nRelevance score: 3\nTone score: 5", None),
    ("Faithfulness score: 5, Tone score: 5", None),
    ("## Faithfulness\nScore: 1\n## Tone\nScore: 5", None),
    ("Faithfulness: poor. Score: 1\nTone: warm. Score: 5", None),
    ('[{"criterion": "facts", "score": 1}, {"criterion": "tone", "score": 5}]', None),
    ('{"facts": {"score": 1}, "tone": {"score": 5}}', None),
    ("[[4]]/5", None),
    ("[[4]] out of 5", None),
    ("[[4]]/10", 4),
    ("Score: 4/5", None),
    ("Score (1-5): 4", None),
    ("Score: 7-8", None),
    ("Score: 7 - 8", None),
    ("Score: 7,5", None),
    ("Score: 8%", None),
    ("Score: 3 errors were found", None),
    ("Score:\n1. The facts are right, as far as they go.", None),
    ("It has 3 faults.", None),
    ("Score: 8 (good)", 8),
    ("Score: 4 (out of 5)", None),
    ("Rating (out of 5): [[4]]", None),
    ('{"score": 4, "max_score": 5}', None),
    ('{"score": 9, "overallScore": 4}', None),
    ('{"score": 9, "final_score": 4}', 4),
    ("It is poor, a 3. With citations it could reach [[8]].", None),
    ("It is wrong. Maximum possible score: 10", None),
    ("Score: 8\nReason: Clear. Deducting 3 for the date gives 5.", None),
    ("Having weighed it all, here is my assessment:\nScore: 7", 7),
    ("Score: 8 (3 for the facts)", None),
    ("Score: 4\nReasoning: it has 3 faults.\n- The year is off.", 4),
    ("Score: 9\nReasoning: it is clear, but wrong, so I give it 3.", None),
    ("<score>6</score>\n<reason>It is fine.</reason>", 6),
    ("It keeps to the context.\nFaithfulness score: 4", 4),
    ("I give it 3.\nClarity score: 9", None),
    ("\u8a55\u4fa1\uff1a[[8]]\u3067\u3059\u3002", 8),
    ('{"score": 9, "revised_score": 3}', None),
    ('{"score": 9, "total_claims": 3}', 9),
]
GRADES = [
    ("Yes", PASS),
    ("no.", FAIL),
    ("**PASS**", PASS),
    ("1", PASS),
    ("Incorrect", FAIL),
    ("No, the context never says so.", None),
    ("Yes.\nThe context says so.", None),
    ("The claim is not in the context.\n\nFAIL", FAIL),
    ("It could pass at a glance.\n[[FAIL]]", FAIL),
    ("Verdict: pass", PASS),
    ("PASS: it is all there", None),
    ("Correct: not at all", None),
    ("Correct: no", FAIL),
    ("Pass: false", FAIL),
    ("Result: FAIL - it invents a date", FAIL),
    ('{"pass": true}', PASS),
    ('```json\n{"reason": "Yes, but [[PASS]] is quoted", "pass": false, "score": 1}\n```', FAIL),
    ('{"verdict": "Yes"}', PASS),
    ("Yes, it is fluent.\nVerdict: FAIL", FAIL),
    ("Facts: [[FAIL]]\nTone: [[PASS]]", None),
    ("Overall: FAIL\nTone result: PASS", None),
    ("I must answer [[PASS]] or [[FAIL]].", None),
    ("No errors were found.", None),
    ("Yes and no.", None),
    ("Not correct", None),
    ("Verdict: partial", None),
    ('{"hallucinated": true}', None),
    ('{"score": 0.7}', None),
    ("Yes, the answer is correct.", PASS),
    ("No, the answer is correct.", None),
    ("Verdict: pass\nThe year is off. That sinks it.", None),
    ("Verdict: pass\nReason: the date is there. Hmm, it is the wrong one.", None),
    ("Verdict: pass\nUrteil: durchgefallen", None),
    ("Reference answer: yes", None),
    ("Is it right? No, the year is wrong.\nIs it polite? Answer: Yes", None),
    ("With the citation added, the verdict is PASS.", None),
    ("Verdict: No, there are no errors.", None),
    ("Verdict: Correct (partially)", None),
    ("Verdict: PASS\nReason: The response is incorrect.", None),
    ("Verdict: PASS\nReasoning: No errors were found.", PASS),
    ("It has the date.\n**Decision:** Pass \u2705", PASS),
    ('{"passed": true, "overall_verdict": "fail"}', None),
    ('{"overall": "good", "pass": false}', None),
    ('It names the date. Here is my grading:\n```json\n{"pass": true}\n```', PASS),
    ('{"pass": false, "pass": true}', None),
    ('{"pass": false, "why": "it leaks </think> PASS"}', FAIL),
    ('[{"pass": true}]', None),
    ('{"pass": true}\n{"pass": true}', PASS),
    ("It quotes '</think>PASS", None),
]


@pytest.mark.parametrize(
    ("task", "text", "value"),
    [
        (task, *case)
        for task, cases in [(PAIR, VERDICTS), (TEN, SCORES), (GRADE, GRADES)]
        for case in cases
    ],
)
def test_what_a_reply_concludes(task, text, value):
    assert read(text, task) == value


def test_scores_without_an_overall_one_say_so():
    with pytest.raises(CallFailed) as failed:
        replies.values("Faithfulness score: 1\nRelevance score: 3\nTone score: 5", TEN)
    assert failed.value.failure == Failure.SEVERAL_SCORES


@pytest.mark.parametrize(
    ("keys", "text", "value"),
    [
        (["result.score"], '{"score": 1, "result": {"score": "7/10"}}', 7),
        (["marks.1"], 'As {"marks": [0, 0]}:\n{"Marks": [2, 3]} {"note": 1}', None),
        (["marks.1"], 'The marks:\n{"Marks": [2, 3]}', 3),
        (["a.b"], '{"a.b": 4}', 4),
        (["facts", "tone"], '{"facts": {"score": 1, "why": "x"}, "tone": 5}', [1, 5]),
        (["facts", "tone"], '{"facts": 1, "tone": 5} {"facts": 2}', None),
        (["facts", "tone"], '{"facts": 1, "tone": null}', None),
        (["facts"], "Score: 4", None),
        (["facts"], '{"facts": 11}', None),
        (["facts"], '{"facts": true}', None),
    ],
)
def test_a_key_of_the_users_choice(keys, text, value):
    assert read(text, Task(scale=ScoreRange(0, 10), keys=tuple(keys))) == value


def test_a_scale_without_bounds():
    task = Task(scale=ScoreRange())
    assert [read(text, task) for text in ("-3.25", "Score: 1e3", "1e300")] == [-3.25, 1e3, None]


@pytest.mark.parametrize("start", ["Winner:", "Score:", "Pass:", "[[", "<verdict>", '{"a":', "#"])
@pytest.mark.parametrize("filler", [" ", "\n", "*", "1", "a"])
def test_a_long_run_of_one_character_is_read_in_one_pass(start, filler):
    """Read in quadratic time, this would take minutes."""
    text = start + filler * 50_000 + "?"
    assert {read(text, task) for task in (PAIR, TEN, GRADE)} == {None}
    ended = read(f"{text} Winner: B", PAIR), read(f"{text} Score: 3", TEN)
    assert ended == ((None, None) if start.startswith("{") else (B, 3))


def test_a_reply_that_has_run_away_is_unclear():
    assert read("[[A]]" * 200_000, PAIR) is None
