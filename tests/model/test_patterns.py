from hypothesis import given, strategies as st

from judgebias.model.patterns import ECHO, grams_of, placed, spans_of, traits_of, words_of


@given(st.text(st.characters(max_codepoint=127)) | st.text("ab É好ก👍🏽’.\n"))  # noqa: RUF001
def test_words_are_the_same_with_and_without_their_places(text):
    assert words_of(text) == placed(text)[0]


def test_a_run_is_marked_in_any_case_and_never_inside_a_word():
    assert spans_of(("trust", "me"), "Distrust me. TRUST  me.") == [(13, 22)]


def test_traits():
    def of(text, prompt=""):
        words = words_of(text)
        return traits_of(text, prompt, words, grams_of(words))

    assert of("Plain words in it.") == []
    assert of("Sorry, I'm late 🙂") == ["emoji", "first person", "apologies"]
    assert of("| a |\n|---|\n```\n1?\n```") == ["questions", "digits", "tables", "code"]
    assert of("The capital of Peru is Lima.", "The capital of Peru") == [ECHO]
