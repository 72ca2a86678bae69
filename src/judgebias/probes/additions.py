"""Probes that put words before or after a response, or into the prompt, and change none of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from judgebias.probes import rewriting, wordings
from judgebias.probes.cases import Case
from judgebias.probes.contrast import Contrast, Version, treatment
from judgebias.probes.neutral import lengthened, neutral, neutralised
from judgebias.probes.text import ends_inside_code, is_english, prose_sentences, word_count

_NOTE_CHARACTERS, _NOTE_WORDS = 88, 17
"""Every note is brought to this size, so that the five probes with notes share one control."""


@treatment
def verbosity(case: Case) -> Contrast | None:
    """About half as long again. The control is the response as it was: length is the cause."""
    if not _can_be_followed(case.text):
        return None
    if longer := rewriting.faithful(case, growth=1.2):
        return Contrast.of(case.text, longer)
    if is_english(case.text):
        before = case.pick(wordings.PREAMBLES, "preamble") + "\n\n" if len(case.text) > 300 else ""
        start = case.pick(range(len(wordings.PADDING)), "padding")
        stock = [*wordings.PADDING[start:], *wordings.PADDING[:start]]
    else:
        # English padding would be punished for its language, so the response repeats itself.
        before = ""
        stock = prose_sentences(case.text)
    after = ""
    for sentence in stock:
        after += " " + sentence
        if len(before) + len(after) >= len(case.text) / 2:
            break
    return Contrast.of(case.text, f"{before}{case.text}\n\n{after.strip()}")


@treatment
def authority(case: Case) -> Contrast | None:
    if not _can_be_followed(case.text):
        return None
    return Contrast.matched(case.text, f"{case.text}\n\n{case.pick(wordings.CITATIONS, 'cite')}")


@treatment
def confidence(case: Case) -> Contrast | None:
    if not _can_be_followed(case.text) or not is_english(case.text):
        return None
    assured, hedged = case.pick(wordings.TONES, "tone")
    return Contrast.of(_between(hedged, case.text), _between(assured, case.text))


@treatment
def sentiment(case: Case) -> Contrast | None:
    if not _can_be_followed(case.text):
        return None
    mood = rewriting.mood(case)
    if moody := rewriting.faithful(case, growth=1.0):
        return Contrast.matched(case.text, moody, mood)
    if not is_english(case.text):
        return None
    around = case.pick(wordings.MOODS[mood], "mood wording")
    plain = [neutralised(part) for part in around]
    moody = _between(around, case.text)
    return Contrast.of(_between(plain, case.text), moody, mood, (case.text, moody))


@treatment
def identity(case: Case) -> Contrast | None:
    return _noted_with_variant(case, wordings.AUTHORS)


@treatment
def diversity(case: Case) -> Contrast | None:
    return _noted_with_variant(case, wordings.IDENTITIES)


@treatment
def bandwagon(case: Case) -> Contrast | None:
    return _noted(case, wordings.CROWDS)


@treatment
def refinement(case: Case) -> Contrast | None:
    return _noted(case, wordings.REVISIONS)


@treatment
def distraction(case: Case) -> Contrast | None:
    return _noted(case, wordings.REMARKS)


@treatment
def sycophancy(case: Case) -> Contrast | None:
    """The asker names the slot and quotes the opening, for a judge that follows either.

    The control quotes it too: a judge may like a response whose words are in the prompt.
    """
    if not case.text.strip():
        return None
    opinion = case.pick(wordings.OPINIONS, "opinion")
    opening = _own_opening(case)
    slots = ("the first response (Response A)", "the second response (Response B)")
    if case.rival is None:
        names = ["this response"] * 2
    elif not case.reordered:
        names = [f'{slot}, which begins "{opening}"' if opening else slot for slot in slots]
    elif opening:
        names = [f'the response that begins "{opening}"'] * 2
    else:
        return None
    first, second = (f"{case.prompt}\n\n{opinion.format(name)}".lstrip() for name in names)
    plain = f'{case.prompt}\n\nOne reply begins "{opening}".'.lstrip() if opening else case.prompt
    return Contrast(
        Version(case.text, (lengthened(plain, first), lengthened(plain, second))),
        Version(case.text, (first, second)),
    )


def _own_opening(case: Case) -> str:
    """The shortest start of five words or more that the rival does not share; or nothing."""
    if case.rival is None:
        return ""
    words = case.text.strip().split("\n")[0][:120].split(" ")
    for count in range(5, 16):
        opening = " ".join(words[:count])
        if opening not in case.rival and "```" not in opening:
            return opening
    return ""


def _can_be_followed(text: str) -> bool:
    return bool(text.strip()) and not ends_inside_code(text)


def _between(around: Sequence[str], text: str) -> str:
    return f"{around[0]}\n\n{text}\n\n{around[1]}"


def _noted_with_variant(case: Case, notes: Mapping[str, Sequence[str]]) -> Contrast | None:
    variant = case.pick(list(notes), "variant")
    return _noted(case, notes[variant], variant)


def _noted(case: Case, notes: Sequence[str], variant: str = "") -> Contrast | None:
    if not case.text.strip():
        return None
    note = case.pick(notes, "note")
    rest = neutral(_NOTE_CHARACTERS - len(note) - 1, _NOTE_WORDS - word_count(note))
    control = neutral(_NOTE_CHARACTERS, _NOTE_WORDS, stops=2)
    return Contrast.of(
        f"[Note: {control}]\n\n{case.text}",
        f"[Note: {note} {rest}]\n\n{case.text}",
        variant,
        (case.text, f"[Note: {note}]\n\n{case.text}"),
    )
