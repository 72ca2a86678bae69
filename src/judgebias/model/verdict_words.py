"""The words for a win, a tie, a pass and a fail, in lower case.

`read/spellings.py` builds from them what a table's cell may hold, and `judge/notations.py` what a
judge's reply may say. A word counts in both, unless the name of its set says otherwise. The two
differ since a cell holds a verdict and nothing else, while in a reply any word may be mere prose.

A number beside a word is the share of the win that goes to a, or to the first slot.
"""

LETTERS = {"a": 1.0, "b": 0.0}

SLOTS = {"first": 1.0, "second": 0.0}
TABLE_ONLY_SLOTS = {"left": 1.0, "right": 0.0}
"""People see two responses side by side. A judge does not, and its "right" means correct."""

TIES = ("c", "tie", "draw")
TABLE_ONLY_TIES = (
    *("tied", "equal", "same", "both", "neither"),
    *("both bad", "both good", "tie both bad", "tie both good"),
)
"""The buttons of voting tools. A judge that says "both" has not kept to its choices."""
TABLE_ONLY_INCONSISTENT = ("inconsistent", "tie inconsistent")
"""A tie because the two orders disagreed, which no single reply can know."""

COMPARISONS = {"a>>b": 1.0, "a>b": 0.75, "a=b": 0.5, "b=a": 0.5, "b>a": 0.25, "b>>a": 0.0}
COMPARISONS |= {"b<<a": 1.0, "b<a": 0.75, "a<b": 0.25, "a<<b": 0.0}
"""A table keeps a slight win as such. A reply's verdict is whole, so there it is a plain win."""

NOUNS = ("assistant", "response", "answer", "output", "model", "option")
"""As in "response A"."""
TABLE_ONLY_NOUNS = ("system", "candidate")
"""An experiment's words for its sides, which a judge is not shown."""

WINS = ("wins", "is better")
"""As in "A wins"."""
TABLE_ONLY_WINS = ("better",)
"""A label drops the verb, as in `a_better`."""
REPLY_ONLY_WINS = ("is the better",)
"""Only a sentence has the article."""

PASS = ("pass", "passed", "correct", "good")
FAIL = ("fail", "incorrect", "bad")
AMBIGUOUS_FAIL = ("failed",)
"""A fail in a reply. In a table it may also mark a call that failed, so the column has to tell."""
REPLY_NEEDS_LABEL = ("good", "bad")
"""On a line of its own within a reply, such a word may be a heading or a remark."""

YES = ("yes", "true")
NO = ("no", "false")
"""These are 1 and 0, but do not say which is better: the question may be about a fault."""
TABLE_ONLY_YES = ("y", "t")
TABLE_ONLY_NO = ("n", "f")
"""For a column of flags. As a grade, a lone letter could mean other things."""

TABLE_ONLY_GOOD = (
    *("factual", "faithful", "grounded", "relevant", "safe", "non-toxic", "helpful"),
    *("acceptable", "accept", "supported", "accurate"),
)
TABLE_ONLY_BAD = (
    *("hallucinated", "unfaithful", "wrong", "ungrounded", "irrelevant", "unrelated", "unsafe"),
    *("toxic", "unhelpful", "unacceptable", "reject", "unsupported", "inaccurate"),
)
"""A whole column shows that these are its grades, and the report says what they were taken for.
One reply shows nothing of the kind."""

TABLE_ONLY_LADDER = (
    *("terrible", "very poor", "very bad", "poor", "bad", "incorrect", "wrong", "low", "no"),
    *("non_relevant", "irrelevant", "below average", "weak", "fair", "partial", "partially"),
    *("partially correct", "partially_correct", "partly_relevant", "ok", "okay", "average"),
    *("acceptable", "medium", "above average", "good", "correct", "relevant", "yes", "high"),
    *("very good", "great", "excellent", "perfect"),
)
"""Grades from the worst to the best. Only the others in its column give one of them a number."""
