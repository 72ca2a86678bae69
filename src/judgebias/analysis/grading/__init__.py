"""A judge's grades beside people's, response by response."""

from judgebias.analysis.grading.figures import (
    FIGURES,
    agreement,
    among_people,
    as_estimate,
    measure,
)
from judgebias.analysis.grading.graded import Graded, Grades, of_scores, of_verdicts, panel
from judgebias.analysis.grading.means import Means, system_means
from judgebias.analysis.grading.reading import GradedTable, grade, stray_scores
from judgebias.analysis.grading.sampling import as_chosen, declared, doubt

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
