"""What models and their makers are called in running text, under the makers of `table.makers`."""

from __future__ import annotations

import re
from typing import NamedTuple

# Not \b: Chinese has no spaces, an identifier has underscores, and JSON has "\n" before a word.
START = r"(?:(?<![A-Za-z0-9À-ɏ])|(?<=\\[nt]))"
END = r"(?![A-Za-z0-9À-ɏ])"
_EDITIONS = "sonnet|opus|haiku|code|pro|flash|turbo|mini|instruct|chat|preview|latest"
VERSION = (
    rf"(?:(?:[-_ ]?\d\d?(?:\.\d)?[bo]?|[-_]\d{{3,8}}|[-_](?i:{_EDITIONS})"
    rf"|(?-i: (?:{_EDITIONS.title()}))){END}){{0,6}}"
)


class Brand(NamedTuple):
    """Patterns, each in its usual letter case."""

    lab: str
    coined: str = "(?!)"
    """Names that mean nothing else."""
    borrowed: str = "(?!)"
    """Names that are also a person's, an animal's or a verb."""


BRANDS = {
    "OpenAI": Brand("Open ?AI", "ChatGPT", "Codex"),
    "Anthropic": Brand("Anthropic", borrowed="Claude"),
    "Google": Brand("Google(?: DeepMind)?|DeepMind", borrowed="Gemini|Gemma|Bard"),
    "Meta": Brand("Meta(?: AI)?", borrowed="Llama|LLaMA"),
    "Mistral": Brand("Mistral AI", "Mixtral|Codestral", "Mistral"),
    "Alibaba": Brand("Alibaba(?: Cloud)?|阿里云|阿里巴巴", "Qwen|通义千问"),
    "DeepSeek": Brand("深度求索", "DeepSeek"),
    "xAI": Brand("xAI", borrowed="Grok"),
    "Zhipu": Brand("Zhipu(?: AI)?|智谱(?:AI)?", "ChatGLM"),
    "Moonshot": Brand("Moonshot(?: AI)?|月之暗面", borrowed="Kimi"),
    "LMSYS": Brand("LMSYS", borrowed="Vicuna"),
}
ANY_BRAND = "|".join(f"{brand.coined}|{brand.borrowed}" for brand in BRANDS.values())
_ANY = re.compile(
    "|".join(f"(?P<{who}>{'|'.join(brand)})" for who, brand in BRANDS.items()), re.IGNORECASE
)
_WORDS = re.compile(r"[A-Za-zÀ-ɏ]+(?: AI\b)?|[\u4e00-\u9fff]+")


def makers_in(text: str) -> set[str]:
    """Those that the text names, or whose models it names."""
    words = set(_WORDS.findall(text.replace("\\n", " ")))
    words |= {word.removesuffix(" AI") for word in words}
    found = (_ANY.fullmatch(word) if word.isascii() else _ANY.search(word) for word in words)
    return {match.lastgroup for match in found if match and match.lastgroup}
