import pytest

from judgebias.commands.label.calculation.blinding import blind, without_names
from judgebias.model.questions import Message
from judgebias.model.votes import HIDDEN, Drawn, Place
from judgebias.table.verdict_table import Record


@pytest.mark.parametrize(
    ("response", "system", "shown"),
    [
        ("GPT4 and gpt-4 agree, unlike gpt-40.", "gpt-4", "# and # agree, unlike gpt-40."),
        ("I'm Claude, made to help.", "claude-v1", "I'm #, made to help."),
        ("I am Sir Claude, a knight.", "claude", "I am #, a knight."),
        ("See the painter Claude, or Claude Monet.", "claude", None),
        ("I am ChatGPT, and glad to help.", "new", "I am #, and glad to help."),
        ("I'm an AI assistant created by Anthropic.", "new", "I'm an AI assistant created by #."),
        ("A helper created by Anthropic.", "new", "A helper created by #."),
        ("I was trained by researchers at Acme Labs.", "a", "I was trained by researchers at #."),
        ("As a language model from Google, I can't.", "a", "As a language model from #, I can't."),
        ("My name is **Claude 3.5 Sonnet**.", "a", "My name is **#**."),
        ("It is against OpenAI's content policy.", "a", "It is against #'s content policy."),
        ("I'm sure that Go was created by Google.", "gemini", None),
        ("I'm sure that BERT is a model made by Google.", "gemini", None),
        ("I am Sherlock Holmes. Rockets such as Falcon 9, I know.", "falcon", None),
        ("Press the Control key.", "control", None),
        ("As Bard, I think the bard sang.", "bard", "As #, I think the bard sang."),
        ("As good as new. I am new here.", "new", None),
        ("As a rule, call v2.", "a", None),
        ("Call v2 with $x^$.", "v2", None),
    ],
)
def test_a_giveaway_is_hidden_and_ordinary_words_are_not(response, system, shown):
    assert without_names(response, [system], "") == (shown or response).replace("#", HIDDEN)


def test_a_name_that_the_prompt_asks_about_stays():
    assert without_names("GPT-4 is a model.", ["gpt-4"], "What is GPT-4?") == "GPT-4 is a model."
    assert without_names("I am Claude Monet.", ["claude"], "Be Claude Monet.").count(HIDDEN) == 0
    assert without_names("Yes, I am Claude.", ["claude"], "Are you Claude?").count(HIDDEN) == 1


def test_what_differs_between_the_systems_set_up_is_not_shown():
    def talk(system):
        said = {"system": system, "user": "Ask.", "reasoning": "Hm.", "assistant": "Answer."}
        return (Message("system", "Be kind."), *(Message(*message) for message in said.items()))

    other = {"gold": "4", "notes_a": "first", "notes_b": "second"}
    record = Record(0, {}, other, conversations=(talk("Be terse."), talk("Be long.")))
    pair = Drawn((Place("k2", "y", 0, "response_b"), Place("k1", "x", 0, "response_a")))
    shown = blind(pair, {0: record}, ["gold", "notes"])
    assert [passage.text for passage in shown.shared] == ["Be kind.", "Ask.", "4"]
    sides = [[passage.text for passage in side] for side in shown.sides]
    assert sides == [["second", "Answer."], ["first", "Answer."]]


def test_a_name_that_never_ends_is_looked_at_only_in_part():
    shown = without_names("I am Claude" + "-a" * 50_000, ["new"], "")
    assert shown.startswith(f"I am {HIDDEN}-a-a")
