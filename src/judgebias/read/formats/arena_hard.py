"""Arena-Hard's judgments, in the layouts of v0.1 and v2: `model_judgment/<judge>/<model>.jsonl`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from judgebias.model.numbers import percent
from judgebias.model.text import Option
from judgebias.read import spellings
from judgebias.read.formats.bench import Bench, between, question_id, read_answers, unanswered
from judgebias.read.formats.carrier import RECORD, UNNAMED_JUDGE
from judgebias.read.formats.converted import CALL_FAILED, UNREADABLE_REPLY, Converted, Row, distinct
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File, Versions, versions
from judgebias.read.formats.signatures import is_arena_hard

_UNNAMED = "baseline"


def rows(file: File, out: Converted) -> Iterator[Row]:
    bench = Bench(file.path)
    # Where nothing is A>>B, A>B is a whole win and not the lesser of two grades.
    graded = _any_clear_win(versions(file.among or [file.path]))
    if graded:
        rate = _own_rate(file) if len(file.among) < 2 else None
        out.warn(
            "A slight win (A>B) counts as 75% of a clear one (A>>B). Arena-Hard counts them as one "
            "win and three, so its own scores lie further from 50%{}.",
            "" if rate is None else f": {percent(rate)} here, before its style control",
        )
    inferred, two_games = "", False
    by_category: dict[object, Row] = {}
    for entry in file.entries():
        model, games = entry.name("model"), _games(entry)
        baseline = entry.name("baseline", "")
        if not baseline:
            baseline = inferred = inferred or _find_baseline(file, bench, out)
        prompt, a, b = _texts(games)
        row = {
            "item": question_id(entry),
            "prompt": prompt,
            "judge": entry.name("judge", UNNAMED_JUDGE),
            "category": entry.text("category"),
            "system_a": baseline,
            "system_b": model,
            "response_a": a,
            "response_b": b,
            RECORD: entry.data,
        }
        for game, ending in zip(games, ("", "_swapped"), strict=False):
            row |= _call(game, ending, graded)
        two_games |= len(games) == 2
        yield bench.complete(row, out) | {"system_b": distinct(model, baseline)}
        by_category[row["category"]] = row
    yield from _never_answered(bench, by_category)
    # In v2, a baseline serves only some of the categories.
    baselines = {row["system_a"] for row in by_category.values()}
    bench.check_whole(file.name, out, but=baselines)
    if not two_games:
        out.hide_order("Each row has one game, which always shows the baseline first.")


def _never_answered(bench: Bench, by_category: dict[object, Row]) -> Iterator[Row]:
    """v2 writes no answer where generating one failed, and then passes over the question."""
    for category, like in by_category.items():
        baseline, model = like["system_a"], like["system_b"]
        for item, prompt in bench.never_answered(category, baseline, model):
            row = like | {"item": item, "prompt": prompt, "system_b": distinct(model, baseline)}
            texts = [key for key in row if key.startswith(("response", "reasoning"))]
            yield unanswered(row) | dict.fromkeys([*texts, RECORD])


@lru_cache(maxsize=4)
def _any_clear_win(files: Versions) -> bool:
    """In any file of the source, so that all of its systems are on one scale."""
    return any(
        _first_wins(game) in (0, 1)
        for file in (File.at(path) for path, _ in files)
        if is_arena_hard(file.glance())
        for entry in file.entries()
        for game in _games(entry)
    )


def _own_rate(file: File) -> float | None:
    """The model's win rate as Arena-Hard weighs the games."""
    won = played = 0.0
    for entry in file.entries():
        shares = [_first_wins(game) for game in _games(entry)]
        # v0.1 drops a failed game, and v2 its whole row.
        if entry.has("uid") and None in shares:
            continue
        for model_first, share in enumerate(shares):
            if share is not None:
                weight = 3 if share in (0, 1) else 1
                won += weight * (_whole(share) if model_first else 1 - _whole(share))
                played += weight
    return won / played if played else None


def _whole(share: float) -> float:
    return share if share == 0.5 else float(share > 0.5)


def _first_wins(game: JsonObject) -> float | None:
    """The first slot's share of the win: 1 for A>>B, and less for A>B."""
    meaning = spellings.standard(game.text("score") or "")
    return meaning.value if meaning and meaning.graded else None


def _call(game: JsonObject, ending: str, graded: bool) -> Row:
    """A score names slots. The first game shows the baseline first, and the second the model."""
    share, reasoning = _first_wins(game), game.content("judgment")
    call: Row = {f"reasoning{ending}": reasoning}
    if share is None:
        replied = reasoning and "$ERROR$" not in reasoning
        call[f"failure{ending}"] = UNREADABLE_REPLY if replied else CALL_FAILED
    else:
        share = share if graded else _whole(share)
        share = 1 - share if ending else share
    return call | {f"p_a{ending}": share}


def _games(entry: JsonObject) -> list[JsonObject]:
    games = entry.children("games")
    if len(games) not in (1, 2):
        raise entry.error("games", "a list of one or two games")
    return games


def _texts(games: list[JsonObject]) -> tuple[str | None, str | None, str | None]:
    """The prompt, the baseline's response and the model's, from a game that kept its prompt."""
    start = "<|The Start of Assistant {}'s Answer|>\n"
    end = "\n<|The End of Assistant {}'s Answer|>"
    for game, slots in zip(games, ("AB", "BA"), strict=False):
        if shown := game.content("user_prompt") or game.content("prompt"):
            asked = shown.partition("<|User Prompt|>\n")[2].partition(f"\n\n{start.format('A')}")
            a, b = (between(shown, start.format(slot), end.format(slot)) for slot in slots)
            return asked[0] if asked[1] else None, a, b
    return None, None, None


def _find_baseline(file: File, bench: Bench, out: Converted) -> str:
    """v0.1 does not name its baseline: it is the system whose answers were shown in its place."""
    shown = {
        (question_id(entry), hash(text))
        for entry in file.entries()
        if (text := _texts(_games(entry))[1]) is not None
    }
    matches = [
        system
        for system, answers in bench.answer_files.items()
        if shown and shown <= _fingerprints(File.at(answers))
    ]
    if len(matches) == 1:
        return matches[0]
    out.warn(
        "Arena-Hard v0.1 does not name its baseline, and no single file in a model_answer folder "
        'has its answers, so it is called "baseline". If it is the judge\'s own model, pass {}.',
        Option("own", {"JUDGE": _UNNAMED}),
    )
    return _UNNAMED


@lru_cache(maxsize=256)
def _fingerprints(file: File) -> frozenset[tuple[str, int]]:
    """Kept, since every file of judgments in a folder is matched against the same answers."""
    answers = read_answers(file)
    return frozenset((item, hash(turns[0])) for item, turns in answers.items() if turns)
