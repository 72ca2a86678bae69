"""What every command asks of judged rows and labels, for pairs and scores alike.

check_sample    Are these labels what they are said to be?
correct         The figure as judged, by people, and by labels alone.
agreement       How close the judge is to people.
gain            Whether one judge is closer to people than another.
missing         Where a figure may lie, given the rows without a score.
more_needed     How much more data would clear a bar.
gate            The only way from claims and doubts to an exit status.

Throughout, people's labels are taken for the truth, and clusters for independent draws from those
that a result is to speak of. A cluster is an item's rows, or a session's. Rows count by weight.
"""

from judgebias.evidence.agreement import (
    FIGURES,
    agreement,
    agreement_figure,
    among_people,
    as_estimate,
)
from judgebias.evidence.correction import Corrected, Coverage, correct
from judgebias.evidence.design import as_chosen, declared
from judgebias.evidence.gate import against, gate, together
from judgebias.evidence.graded import (
    Graded,
    Grades,
    mean_of_judges,
    of_pairs,
    of_scores,
    of_verdicts,
)
from judgebias.evidence.sample import check_sample
from judgebias.evidence.tables import GradedTable, grade, stray_scores

__all__ = [
    "FIGURES",
    "Corrected",
    "Coverage",
    "Graded",
    "GradedTable",
    "Grades",
    "against",
    "agreement",
    "agreement_figure",
    "among_people",
    "as_chosen",
    "as_estimate",
    "check_sample",
    "correct",
    "declared",
    "gate",
    "grade",
    "mean_of_judges",
    "of_pairs",
    "of_scores",
    "of_verdicts",
    "stray_scores",
    "together",
]
