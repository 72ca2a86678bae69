"""Where a text says who wrote it: "I am X, made by Y", a signature, or a commit's trailer.

These give a writer away whatever the table calls it, so any known model's name counts.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from judgebias.commands.label.calculation.brands import ANY_BRAND, END, START, VERSION, makers_in
from judgebias.model.votes import HIDDEN
from judgebias.table.makers import maker

_LABS = r"OpenAI|Open AI|Anthropic|DeepSeek|Mistral(?: AI)?|xAI|LMSYS|Cohere|Zhipu AI|Moonshot AI"
_WORD = r"(?:[A-Z]|xAI|o\d)\w{0,30}(?:[-.]\w{1,30}){0,6}"
_NAME = rf"{_WORD}(?: (?:of |for )?(?!I\b){_WORD}| \d(?:\.?\w){{0,8}}){{0,5}}(?: \({_WORD}\))?"
_I_AM = r"\b(?i:I am|I['\u2019]m|my name is|call me)"
_MACHINE = r"\b(?:AI|(?i:artificial intelligence|model|assistant|chatbot))\b"
_MADE = r"(?:(?:creat|develop|train|design|fine-?tun|programm|power)ed|made|built)"
_BY = rf"\b{_MADE} (?:and {_MADE} )?(?:by|at) (?:[a-z]{{1,30}} ){{0,4}}"
_I_AM_A_MACHINE = rf"(?:{_I_AM}|\b[Aa]s an?\b)(?:(?! that [A-Z])[^.!?\n]){{0,80}}?{_MACHINE},? "

_BEFORE_A_NAME = [
    rf"{_I_AM}[,:]? ",
    rf"{_I_AM_A_MACHINE}(?:named|called) ",
    r"\bAs (?=[^,.\n]{1,40}, I\b)",
]
_BEFORE_A_MAKER = [
    rf"{_I_AM_A_MACHINE}(?:(?:that|which) (?:was|is) )?(?:{_BY}|from )",
    rf"(?:{_I_AM}|\bI was|\bI(?: have|['\u2019]ve) been) (?:\w{{1,30}} ){{0,2}}{_BY}",
    rf"{re.escape(HIDDEN)}\*{{0,2}},? (?:an? [^.!?\n]{{0,40}}?{_MACHINE},? )?{_BY}",
    r"\b[Mm]y (?:creator|developer|maker)s?(?:,| at| is| are) ",
]
_CALLED = re.compile(rf"((?:{'|'.join(_BEFORE_A_NAME)})[*\"]{{0,2}})({_NAME})")
_MADE_BY = re.compile(rf"({'|'.join(_BEFORE_A_MAKER)}){_NAME}")
# These make nothing but models, so they give a writer away even without an "I".
_LAB = re.compile(
    rf"({_BY})({_LABS})\b|(?:{_LABS})"
    rf"(?=['\u2019]s (?:\w{{1,30}} ){{0,2}}(?:polic|guidel)| (?:has )?{_MADE} me\b)"
)

# After these, only a model's very name counts: "This is Claude Monet" introduces no model.
_HERE_IS = (
    r"\b(?i:this is|(?:chatting|talking|speaking) (?:with|to)|je suis|je m['\u2019]appelle|soy"
    r"|me llamo|ich bin|ich heiße|sono|sou o|sou|ik ben|jestem|я|меня зовут) "
    r"|我是|我叫|私は|저는 "
)
_FAREWELL = r"(?i:regards|sincerely|best|cheers|thanks|yours|wishes|truly|warmly),[ \n]{1,4}"
_TRAILER = r"(?i:[a-z]-by|\bauthor|\bcommitter): {1,4}|(?i:generated|written) (?:with|by) \[?"
_SIGNED = rf"{_FAREWELL}|(?:^|[.!?] )(?:--?|[\u2013\u2014~]) ?(?=[^\n]{{1,40}}\s{{0,4}}\Z)"
_EMAIL = r"(?: <[^\s<>]{1,80}>)?"
_NO_SURNAME = rf"{END}(?! [A-Z][a-z])"
_MODEL = rf"{START}(?:{ANY_BRAND}){VERSION}{_NO_SURNAME}"
_PRESENTED = re.compile(
    rf"((?:{_HERE_IS}|{_SIGNED}|{_TRAILER})[*_]{{0,2}}|(?:^|[.!?,] )(?={_MODEL} here[.,!]))"
    rf"({_MODEL}){_EMAIL}",
    re.MULTILINE,
)
_ADDRESSED = re.compile(
    rf"(\b(?i:you are|you['\u2019]re|hi|hello|hey|dear|thanks|thank you),? )({_MODEL})"
)
# A coding agent keeps its notes under its own name.
_OWN_FILES = re.compile(rf"(?<!\w)\.(?i:{ANY_BRAND})/|\b(?:{ANY_BRAND.upper()})\.md\b")
_SHORTEST_NAME = 3


def without_introductions(
    text: str, systems: Collection[str], prompt: str, subjects: set[str]
) -> tuple[str, set[str]]:
    """The text without them, and the makers of the models that it claimed to be.

    `subjects` are the makers that the prompt is about.
    """
    words, claimed = set(), set()
    for parts in (re.findall(r"[^\W\d_]+|\d+", name.lower()) for name in systems):
        if parts and len(parts[0]) >= _SHORTEST_NAME:
            words |= {parts[0], "".join(parts)}

    def called(match: re.Match[str]) -> str:
        name = match[2]
        known = bool(maker(name) or re.match(_LABS, name))
        known = known or not words.isdisjoint(re.findall(r"[^\W\d_]+", name.lower()))
        is_a_part = " " in name and name in prompt  # "Speak as Claude Monet"
        if not known or is_a_part:
            return match[0]
        claimed.update(makers_in(name))
        return match[1] + HIDDEN

    def presented(match: re.Match[str]) -> str:
        if match[2] in prompt:  # "Sign the letter as Claude"
            return match[0]
        claimed.update(makers_in(match[2]))
        return match[1] + HIDDEN

    def lab(match: re.Match[str]) -> str:
        is_subject = match[2] and (match[2] in prompt or makers_in(match[2]) & subjects)
        return match[0] if is_subject else (match[1] or "") + HIDDEN

    text = _CALLED.sub(called, _MADE_BY.sub(rf"\1{HIDDEN}", text))
    if makers_in(text):
        text = _PRESENTED.sub(presented, text)
        claimed |= makers_in(" ".join(_OWN_FILES.findall(text)))
    if claimed:  # What follows a hidden name is its maker.
        text = _MADE_BY.sub(rf"\1{HIDDEN}", text)
    return _LAB.sub(lab, text), claimed


def without_address(text: str) -> tuple[str, set[str]]:
    """The same for what is said to a model, such as "You are X"."""
    claimed = {who for match in _ADDRESSED.finditer(text) for who in makers_in(match[2])}
    return _ADDRESSED.sub(rf"\1{HIDDEN}", text), claimed
