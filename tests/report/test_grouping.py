import pytest

from judgebias.model.text import Command, commands_in, fill
from judgebias.report.grouping import fixes, topics
from tests.report.records import finding, points


@pytest.mark.parametrize(
    ("lean", "excess", "shown"),
    [
        ("association", "bias", "bias"),
        ("association", "clear", "clear"),
        ("association", "inconclusive", "association"),
        ("association", "not_measurable", "association"),
        ("clear", "inconclusive", "clear"),
        ("inconclusive", "inconclusive", "inconclusive"),
    ],
)
def test_a_feature_and_its_excess_are_one_topic(lean, excess, shown):
    (topic,) = topics([finding("length", 0.7, lean), points("length_excess", 0.1, excess)])
    assert (topic.title, topic.status) == ("Length", shown)


def test_an_excess_joins_only_its_own_judge():
    both = topics(
        [finding("bold", 0.7, "association", "x"), points("bold_excess", 0.1, "bias", "y")]
    )
    assert [topic.status for topic in both] == ["association", "bias"]


def test_commands_that_differ_only_in_their_probes_are_one():
    def asking(name, probes, file="v.csv"):
        command = Command("probe", (file,)).given(probes=probes)
        return finding(name, 0.7, "association", fix=fill("Run {}", command))

    found = [asking("bold", "formatting"), asking("lists", "formatting,verbosity")]
    (fix,) = fixes(topics([*found, asking("length", "verbosity", "w.csv")]))
    assert [(one.sources[0], one.options[0].value) for one in commands_in(fix.advice)] == [
        ("v.csv", "formatting,verbosity"),
        ("w.csv", "verbosity"),
    ]


def test_fixes_come_once_each_with_the_gravest_first():
    found = fixes(
        topics(
            [
                finding("citations", None, "not_measurable", "x", fix="Add texts."),
                finding("length", 0.9, "association", "x", fix="Get labels."),
                finding("position", 0.55, "bias", "x", fix="Swap."),
                finding("position", 0.3, "bias", "y", fix="Swap."),
                points("self_preference", 0.1, "bias", "x", fix="Change the judge."),
                finding("bold", 0.5, "clear", "x"),
            ]
        )
    )
    assert [fix.text for fix in found] == [
        "Swap.",
        "Change the judge.",
        "Get labels.",
        "Add texts.",
    ]
    assert found[0].judges == ["y", "x"]
