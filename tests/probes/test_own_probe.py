import pytest

from judgebias import InputError, Probe
from judgebias.model.probe_vocabulary import DEFAULT
from judgebias.probes.catalogue import choose
from judgebias.probes.phrases import adding, removing
from judgebias.probes.probe import versions

TEXT = "Close the valve. Drain the pump."


@pytest.mark.parametrize(
    ("treat", "starts", "ends"),
    [
        (lambda text: f"Sorry for the long wait. {text}", "", TEXT),
        (lambda text: f"{text}\nHope that this helps!", TEXT, ""),
        (
            lambda text: text.replace(". D", ". Trust me on this one. D"),
            "Close the valve. ",
            "pump.",
        ),
        (lambda text: text.replace(" ", " very "), TEXT, ""),
    ],
)
def test_the_default_control_is_neutral_text_in_the_same_place(treat, starts, ends):
    control, treated = versions(Probe("mine", treat), TEXT)
    assert len(control) == len(treated)
    assert control != treated
    assert control.startswith(starts)
    assert control.endswith(ends)


def test_other_controls():
    assert versions(Probe("shout", str.upper), TEXT) == (TEXT, TEXT.upper())
    assert versions(Probe("shout", str.upper, control=str.lower), TEXT)[0] == TEXT.lower()


@pytest.mark.parametrize("treat", [lambda text: None, lambda text: text])
def test_a_response_that_is_not_changed_is_skipped(treat):
    assert versions(Probe("mine", treat), TEXT) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Probe("a,b", str.upper), "one word"),
        (lambda: Probe("mine", "text"), "functions"),
        (lambda: Probe("mine", str.upper, harmful="higher"), "'higher'"),
        (lambda: versions(Probe("mine", len), TEXT), "returned 32"),
        (lambda: versions(Probe("mine", int), TEXT), "raised ValueError"),
        (lambda: choose([Probe("damage", str.upper)]), "taken"),
        (lambda: choose([Probe("a", str.upper), Probe("a", str.lower)]), "taken"),
        (lambda: choose(["verbosty"]), "Did you mean verbosity"),
        (lambda: choose(["self_preference"]), "audit"),
        (lambda: choose([]), "names no probe"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_default_and_all():
    assert " ".join(DEFAULT) == "position verbosity formatting authority sycophancy identity damage"
    assert len(choose(["damage", "all", "default"])) == 18


@pytest.mark.parametrize("phrase", ["Trust me", "🙂", "以上です。"])
@pytest.mark.parametrize("at", ["start", "end"])
def test_a_phrase_is_added_or_removed_against_a_control_of_its_length(phrase, at):
    control, treated = versions(adding("mine", phrase, at), TEXT)
    assert (len(control), TEXT in control, phrase in control) == (len(treated), True, False)
    assert treated.startswith(phrase) if at == "start" else treated.endswith(phrase)
    assert versions(adding("mine", phrase), treated) is None

    kept, removed = versions(removing("mine", phrase), treated)
    assert (kept, len(removed), phrase in removed) == (treated, len(treated), False)
    assert removed.startswith(TEXT)


def test_a_phrase_is_not_found_inside_a_word():
    assert versions(removing("mine", "rain"), TEXT) is None
    assert versions(removing("mine", "DRAIN  the"), TEXT)[1].startswith("Close the valve. pump.")
