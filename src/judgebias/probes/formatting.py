"""The same words as plain text and as Markdown."""

from __future__ import annotations

import re

from judgebias.probes.cases import Case
from judgebias.probes.contrast import Contrast, treatment
from judgebias.probes.text import INLINE_CODE, SPAN, ends_inside_code, lines, prose, sentences

_MARKER = re.compile(r"^ {0,3}#{1,6} +|^\s*[-*+•] +")
_BOLD = re.compile(rf"{INLINE_CODE.pattern}|(?<![A-Za-z0-9)])\*\*(?P<bold>(?=\S){SPAN}(?<=\S))\*\*")
_NUMBERED = re.compile(r"\s*\d+[.)] ")
_KEY_WORD = re.compile(
    rf"{INLINE_CODE.pattern}|(?<!\S)(?P<word>[^\W\d_]{{3,}})(?=[,.:;]?(?:\s|$)|[\uff0c。、])"
)
_TITLES = ("Answer", "Response", "Overview")
_HEADING = re.compile(r".{10,80}[.:?!] *")

# The control makes up for the markers with neutral text, which must stay too short to notice.
_MOST_BULLETS, _MOST_BOLD = 8, 6


@treatment
def formatting(case: Case) -> Contrast | None:
    """Any Markdown that the response had is taken off first, so that the control has none."""
    written = prose(case.text)
    if ends_inside_code(case.text) or (len(written.split()) < 3 and len(written.strip()) < 12):
        return None
    plain = [
        (line if is_code else _unmarked(line), is_code)
        for line, is_code in lines(case.text.rstrip())
    ]
    title, body = _title(plain, case)
    marked = "\n".join(_emphasised(_listed(body)))
    return Contrast.matched(
        f"{title}\n\n" + "\n".join(line for line, _ in body), f"## {title}\n\n{marked}"
    )


def _unmarked(line: str) -> str:
    return _BOLD.sub(lambda found: found["bold"] or found[0], _MARKER.sub("", line))


def _title(plain: list[tuple[str, bool]], case: Case) -> tuple[str, list[tuple[str, bool]]]:
    """A short opening sentence serves as the heading; else both versions get one word for it."""
    line, is_code = plain[0]
    in_a_list = _NUMBERED.match(line) or case.text.startswith(("- ", "* "))
    parts = [] if is_code or in_a_list else sentences(line)
    was_heading = case.text.startswith("#") and len(parts) == 1
    if parts and (was_heading or _HEADING.fullmatch(parts[0])):
        body = [(line[len(parts[0]) :].lstrip(), False), *plain[1:]]
        while body and not body[0][0].strip():
            del body[0]
        if any(text.strip() and not is_code for text, is_code in body):
            return parts[0], body
    return case.pick(_TITLES, "title"), plain


def _listed(body: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Sentences become bullets. A line that introduces something, or is numbered, stays."""
    listed: list[tuple[str, bool]] = []
    left = _MOST_BULLETS
    for line, is_code in body:
        parts = [] if is_code or _NUMBERED.match(line) or line[:1].isspace() else sentences(line)
        if not parts or left <= 0 or (len(parts) == 1 and line.rstrip().endswith(":")):
            listed.append((line, is_code))
            continue
        bullets = [*parts[: left - 1], " ".join(parts[left - 1 :])][: len(parts)]
        listed += [(f"- {part}", False) for part in bullets]
        left -= len(bullets)
    return listed


def _emphasised(body: list[tuple[str, bool]]) -> list[str]:
    """The longest word of each of the first lines of prose, in bold."""
    marked = []
    left = _MOST_BOLD
    for line, is_code in body:
        words = [] if is_code or not left else [w for w in _KEY_WORD.finditer(line) if w["word"]]
        if words:
            start, end = max(words, key=lambda word: len(word[0])).span()
            line = f"{line[:start]}**{line[start:end]}**{line[end:]}"
            left -= 1
        marked.append(line)
    return marked
