"""Which systems are a judge's own model, and which come from the same maker."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

Own = Mapping[str, tuple[str, ...]]


# A name must begin with its model line: `alpaca-farm-ppo-sim-gpt4` is not OpenAI's.
_MAKERS = {
    "OpenAI": r"gpt(?! (j|neo|neox)\b)(?! 4 (all|x)\b)|chatgpt|o \d|(text )?davinci|codex",
    "Anthropic": r"claude|opus|sonnet|haiku",
    "Google": r"gemini|gemma|codegemma|palm|bard|(chat|text) bison|flan",
    "Meta": r"(code ?)?llama",
    "Mistral": r"(open )?(mistral|mixtral)|codestral|ministral|magistral|pixtral|devstral",
    "Alibaba": r"qwen|qwq",
    "DeepSeek": r"deepseek",
    "xAI": r"grok",
    "Microsoft": r"phi",
    "Cohere": r"command|aya",
    "Amazon": r"nova|titan",
    "Zhipu": r"(chat)?glm",
    "Moonshot": r"kimi",
    "01.AI": r"yi",
    "TII": r"falcon",
    "LMSYS": r"vicuna",
}
# Words that say how a model is used or served, and not which model it is.
_USE = {"pair", "single", "judge", "grader", "eval", "evaluator", "weighted", "alpaca", "ranking"}
_USE |= {"cot", "fn", "clf", "logprob", "latest", "preview", "instruct", "chat", "it", "hf", "v"}
_HOSTS = {"openai", "azure", "anthropic", "google", "meta", "amazon", "cohere", "xai", "us", "eu"}
_HOSTS |= {"databricks", "bedrock", "vertex", "groq", "ollama", "vllm", "lmsys", "aviary"}
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r" (/ .*|\(.*\))$", ""),  # a prompt, or a run
    (r".*(/|__)", ""),  # a folder, or an account
    (r"^(?:.*:)?ft:(.*)", lambda tuned: tuned[1].replace(":", "-ft-")),
    # A cloud's revision. The v2 of claude-v2 is the model's own.
    (r"^([a-z.:-]+\.[a-z]+\d*-.+)-v\d+(:\w+)*$", r"\1"),
    (r"(?<=-)(\w+)-v?\d(:\d+|@\w+)$", r"\1"),
    (r"(?<!-v\d):\d+$", ""),
    (r"gpt-?4[-_](1106|0125)", "gpt-4-turbo"),
    (r"(?<=gpt)-?35", "3.5"),
    (r"(?<=\w)\+", "-plus"),
]
_NAMESPACE = re.compile(r":|(?<=[a-z])\.")
_DATE = re.compile(r" (20\d\d ?\d\d ?\d\d|\d{4}|00\d|0)\b(?! [bk]\b)")
_PANEL = " + "


@dataclass(frozen=True)
class Kinship:
    own: tuple[str, ...]
    family: tuple[str, ...]


class _Model(NamedTuple):
    maker: str | None
    words: tuple[str, ...]


def maker(name: str) -> str | None:
    """None for an unknown model, and for a panel from several makers."""
    makers = {model.maker for model in _members(name)}
    return makers.pop() if len(makers) == 1 else None


def kinship(
    judge: str,
    systems: Collection[str],
    own: Own | None = None,
    models: Mapping[str, str] | None = None,
) -> Kinship:
    """Match by name, unless `own` lists the judge's systems.

    `models` gives the model behind a system whose name does not say it.
    """
    model = {system: _model((models or {}).get(system, system)) for system in systems}
    members = _members(judge)
    if own and judge in own:
        mine = [system for system in systems if system in own[judge]]
        if not own[judge]:  # It was said to have none, so its name shows no family either.
            members = []
    else:
        mine = [system for system in systems if model[system] in members]
    makers = {one.maker for one in (*members, *(model[system] for system in mine))} - {None}
    family = [system for system in systems if system not in mine and model[system].maker in makers]
    return Kinship(tuple(sorted(mine)), tuple(sorted(family)))


def _members(judge: str) -> list[_Model]:
    models = map(_model, judge.split(_PANEL))
    return [model for model in models if model.words not in ((), ("human",))]


@lru_cache(maxsize=4096)
def _model(name: str) -> _Model:
    """The name without hosts, dates and the like. `gpt-4o` is not `gpt-4`."""
    name = name.lower().strip()
    for pattern, replacement in _REWRITES:
        name = re.sub(pattern, replacement, name, count=1)
    for start in reversed([0, *(match.end() for match in _NAMESPACE.finditer(name))]):
        text = " ".join(dropwhile(_is_wrapping, _words(name[start:])))
        for who, line in _MAKERS.items():
            if re.match(rf"({line})\b", text):
                # "turbo" is part of every GPT-3.5 name, and is often left off.
                words = _DATE.sub("", text).replace("gpt 3 5 turbo", "gpt 3 5").split()
                # claude-4-sonnet is claude-sonnet-4.
                return _Model(who, tuple(sorted(_without_use(words), key=str.isdigit)))
    # In an unknown model's name, a number like a date is a checkpoint's, and matters.
    hosted = dropwhile({*_HOSTS, "judge", "grader", "messages", "chat"}.__contains__, _words(name))
    return _Model(None, _without_use(list(hosted) or _words(name)))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name)


def _is_wrapping(word: str) -> bool:
    return word in _USE or word in _HOSTS


def _without_use(words: list[str]) -> tuple[str, ...]:
    return (*words[:1], *(word for word in words[1:] if word not in _USE))
