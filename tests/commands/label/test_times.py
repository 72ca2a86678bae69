"""A rater's later vote wins, whatever a spreadsheet made of the times, or else it is refused."""

from datetime import datetime

import pandas as pd
import pytest

import judgebias
from judgebias.model.errors import InputError
from judgebias.workflow.loading import load
from tests.labelled import rows, scores, sheet_of, votes_on, write_csv

LATER = "2027-10-02T09:00:00.000Z"


@pytest.fixture(scope="module")
def votes(tmp_path_factory):
    page = tmp_path_factory.mktemp("votes") / "page.html"
    judgebias.label(scores(4), out=page)
    return votes_on(sheet_of(page))


@pytest.fixture
def grades(votes, tmp_path):
    def of(*said):
        files = [
            write_csv(tmp_path / f"{n}.csv", [v | {"grade": grade, "time": time} for v in votes])
            for n, (grade, time) in enumerate(said)
        ]
        return load(scores(4), reference=files).reference.call.value.tolist()

    return of


@pytest.mark.parametrize(
    "earlier",
    [
        *("9/30/2027 9:00", "30/09/2027 09:00", "30.09.2027 09:00:00", "09/30/27 09:00 AM"),
        *("2027/9/30 9:00", "30-Sep-2027", "Sep 30, 2027, 9:00 PM", "46660.375", "46660,375"),
        *("2027-10-02 10:00:00+02:00", "2027-10-02T08:59:59.999Z", "2027-10-02 08:59 UTC"),
        "1/2/2027 9:00",
    ],
)
def test_the_later_vote_wins(grades, earlier):
    assert grades(("pass", earlier), ("fail", LATER)) == [0] * 4


def test_a_rewritten_time_can_be_the_later_one(grades):
    assert grades(("fail", "10/13/2027 9:00"), ("pass", LATER)) == [0] * 4


@pytest.mark.parametrize(
    ("time", "cause"),
    [
        ("9/11/2027 9:00", "which the month"),
        ("2027-10-02 11:00:00", "time zone"),
        ("2027-10-02T09:00Z", "seconds"),
        ("00:00.0", "not a date"),
        ("", "not a date"),
        (LATER, "same time"),
    ],
)
def test_votes_that_differ_in_no_known_order_are_refused(grades, time, cause):
    with pytest.raises(InputError, match=rf"0\.csv, row \d.*'Ann'.*{cause}"):
        grades(("pass", time), ("fail", LATER))
    assert grades(("fail", time), ("fail", LATER)) == [0] * 4


def test_a_workbooks_own_dates(votes, tmp_path):
    first = pd.DataFrame(votes).assign(grade="pass", time=datetime(2027, 9, 30, 9))
    first.to_excel(tmp_path / "first.xlsx", index=False)
    write_csv(tmp_path / "later.csv", [v | {"grade": "fail", "time": LATER} for v in votes])
    assert load(scores(4), reference=tmp_path).reference.call.value.tolist() == [0] * 4


@pytest.mark.parametrize("version", [1, 2])
def test_votes_on_pairs_say_that_they_were_drawn_at_random(tmp_path, version):
    judgebias.label(rows(), out=tmp_path / "page.html")
    cast = [v | {"judgebias_votes": version} for v in votes_on(sheet_of(tmp_path / "page.html"))]
    reference = load(rows(), reference=write_csv(tmp_path / "v.csv", cast)).reference
    assert reference.reading.labels_chosen == "random"


def test_that_is_not_said_of_votes_beside_other_labels(votes, tmp_path):
    saved = write_csv(tmp_path / "v.csv", votes)
    plain = write_csv(tmp_path / "p.csv", [{"item": "q1", "human": "pass"}])
    assert load(scores(4), reference=saved).reference.reading.labels_chosen == "random"
    for both in [saved, plain], [plain, saved]:
        assert load(scores(4), reference=both).reference.reading.labels_chosen is None
