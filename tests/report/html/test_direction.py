import pytest

from judgebias.report.html.direction import direction, with_isolated_stretches


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("نموذج Python جديد wins 61%", "<bdi>نموذج Python جديد</bdi> wins 61%"),
        (
            "جديد beats قديم, عام and فواتير",
            "<bdi>جديد</bdi> beats <bdi>قديم</bdi>, <bdi>عام</bdi> and <bdi>فواتير</bdi>",
        ),
        ("عام: الطعام", "<bdi>عام</bdi>: <bdi>الطعام</bdi>"),
        ("&#34;بكل سرور!&#34;", "<bdi>&#34;بكل سرور!&#34;</bdi>"),
    ],
)
def test_right_to_left_words_stay_whole_in_our_sentences_and_untouched_in_a_passage(text, expected):
    passage = f'<p class="verbatim" dir="rtl"><ins>{text}</ins>\n{text}</p>'
    page = with_isolated_stretches(f"<body><h1>{text}</h1>{passage}")
    assert page == f"<body><h1>{expected}</h1>{passage}"


def test_a_passage_runs_the_way_of_most_of_its_letters():
    assert direction("iPhone 15 متوفر لدينا الآن") == "rtl"
    assert direction("The word for bills is فواتير.") == "auto"
