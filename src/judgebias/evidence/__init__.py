"""What every command asks of judged rows and labels, for pairs and scores alike.

check_sample    Are these labels what they are said to be?
correct         The figure as judged, by people, and by labels alone.
agreement       How close the judge is to people.
missing         Where a figure may lie, given the rows without a score.
more_needed     How much more data would clear a bar.
gate            The only way from claims and doubts to an exit status.
"""

from judgebias.evidence.agreement import FIGURES, agreement, among_people, as_estimate, measure
from judgebias.evidence.correction import Corrected, Level, correct
from judgebias.evidence.design import as_chosen, declared
from judgebias.evidence.gate import against, gate, together
from judgebias.evidence.graded import Graded, Grades, of_pairs, of_scores, of_verdicts, panel
from judgebias.evidence.sample import check_sample
from judgebias.evidence.tables import GradedTable, grade, stray_scores

__all__ = [
    "FIGURES",
    "Corrected",
    "Graded",
    "GradedTable",
    "Grades",
    "Level",
    "against",
    "agreement",
    "among_people",
    "as_chosen",
    "as_estimate",
    "check_sample",
    "correct",
    "declared",
    "gate",
    "grade",
    "measure",
    "of_pairs",
    "of_scores",
    "of_verdicts",
    "panel",
    "stray_scores",
    "together",
]
