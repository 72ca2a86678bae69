"""Judge each pair in both orders with a Python function."""

import contextlib
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import KW_ONLY, dataclass
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Annotated, Any

from judgebias.model.errors import InputError
from judgebias.model.flags import Flag, takes
from judgebias.model.judging import Judging, Named

if TYPE_CHECKING:
    import pandas as pd

_Picks = tuple[Any, str, str, int]

_A_FIRST = {"first": "a", "second": "b", "tie": "tie"}
_B_FIRST = {"first": "b", "second": "a", "tie": "tie"}


@dataclass(frozen=True)
class _Options(Judging):
    items: Annotated[Iterable[object], Flag("Each is `(id, a, b)`.")]
    judge_fn: Annotated[Named, Flag("The judge.")]
    _: KW_ONLY
    repeats: Annotated[int, Flag("How often to ask in each order.")] = 1


@takes(_Options)
def swap_and_judge(
    items: Iterable[object],
    judge_fn: Callable[..., Any] | str | os.PathLike[str],
    *,
    repeats: int = 1,
    **keywords: Any,
) -> "pd.DataFrame":
    """Call `judge_fn(a, b)` and then `judge_fn(b, a)` for each `(id, a, b)` of `items`.

    The judge returns "first", "second" or "tie". The frame has `item_id`; `pick_ab` and `pick_ba`,
    which name the response that won ("a", "b" or "tie"); and `inconsistent`, which is true where
    the two orders picked opposite responses.

    The judge may also be async or named as in `run`. A failed call stops the run unless
    `max_failed` is given; then its pick is "error". A function has no `timeout` unless one is
    given. An exception that stops the run carries the finished rows as its `partial` attribute.
    """
    finished: list[_Picks] = []
    unpacked = (_unpack(item, number) for number, item in enumerate(items, 1))
    try:
        is_plain = not (keywords or repeats != 1 or iscoroutinefunction(judge_fn))
        if not is_plain or isinstance(judge_fn, str | os.PathLike) or _is_loaded(judge_fn):
            from judgebias.v01.managed import judge_into

            judge_into(finished, list(unpacked), judge_fn, repeats, keywords)
        else:
            for item_id, a, b in unpacked:
                pick_ab = _pick(judge_fn(a, b), _A_FIRST, item_id)
                pick_ba = _pick(judge_fn(b, a), _B_FIRST, item_id)
                finished.append((item_id, pick_ab, pick_ba, 0))
    except BaseException as error:
        _keep(finished, repeats, error)
        raise
    return _frame(finished, repeats)


def _is_loaded(judge: object) -> bool:
    return getattr(judge, "__module__", "") == "judgebias.workflow.deployed"


def _unpack(item: Any, number: int) -> tuple[Any, Any, Any]:
    # These would unpack too, but into letters, key names or an arbitrary order.
    if not isinstance(item, str | bytes | Mapping | Set):
        with contextlib.suppress(TypeError, ValueError):
            item_id, a, b = item
            return item_id, a, b
    raise InputError(
        f"Item {number} is {reprlib.repr(item)}, but each item must be (id, a, b). From dicts, "
        'pass [(d["id"], d["a"], d["b"]) for d in rows]; from a frame, '
        'frame[["id", "a", "b"]].itertuples(index=False).'
    )


def _pick(reply: object, responses: Mapping[str, str], item_id: object) -> str:
    if isinstance(reply, str) and reply in responses:
        return responses[reply]
    raise InputError(
        f"On item {reprlib.repr(item_id)} the judge returned {reprlib.repr(reply)}. "
        'It must return "first", "second" or "tie".'
    )


def _keep(finished: list[_Picks], repeats: int, error: BaseException) -> None:
    """Paid-for verdicts outlive the exception, which keeps its type."""
    with contextlib.suppress(AttributeError):  # A frozen exception takes no attributes.
        error.partial = _frame(finished, repeats)  # type: ignore[attr-defined]
        if finished:
            error.add_note(
                f"swap_and_judge had finished {len(finished):,} pairs. They are this exception's "
                "`partial` attribute (in a notebook: sys.last_value.partial)."
            )


def _frame(finished: list[_Picks], repeats: int) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(finished, columns=["item_id", "pick_ab", "pick_ba", "repeat"])
    opposite = [{pick_ab, pick_ba} == {"a", "b"} for _, pick_ab, pick_ba, _ in finished]
    frame["inconsistent"] = pd.Series(opposite, dtype=bool)
    return frame.drop(columns="repeat") if repeats == 1 else frame
