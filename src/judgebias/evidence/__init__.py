"""A judge's grades beside people's, response by response."""

from judgebias.evidence.agreement import (
    FIGURES,
    agreement,
    among_people,
    as_estimate,
    measure,
)
from judgebias.evidence.correction import Means, system_means
from judgebias.evidence.graded import Graded, Grades, of_scores, of_verdicts, panel
from judgebias.evidence.sample import as_chosen, declared, doubt
from judgebias.evidence.tables import GradedTable, grade, stray_scores

__all__ = [
    "FIGURES",
    "Graded",
    "GradedTable",
    "Grades",
    "Means",
    "agreement",
    "among_people",
    "as_chosen",
    "as_estimate",
    "declared",
    "doubt",
    "grade",
    "measure",
    "of_scores",
    "of_verdicts",
    "panel",
    "stray_scores",
    "system_means",
]
