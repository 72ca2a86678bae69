"""How each harness's files are known, by their first JSON object or their columns' names.

These stand apart from the readers, so that a plain table loads none of those.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.names import OUTCOMES

OWN_RESULT = "own_result"
"""The column with a tool's own pass or fail, for a user who names it as the score."""
AZURE_OUTPUT = re.compile(r"outputs\.(?P<evaluator>[^.]+)\.(gpt_)?(?P<name>[^.]+?)(_score|_label)?")
PHOENIX_DETAILS = "_execution_details"


def _is_fastchat(first: JsonObject) -> bool:
    single = first.has("question_id", "model", "judgment", "score") and (
        first.has("user_prompt") or isinstance(first.get("judge"), list)
    )
    return single or first.has("model_1", "model_2", "g1_winner")


def _is_alpaca_eval(first: JsonObject) -> bool:
    return first.has("instruction", "output_1", "output_2", "preference") and (
        first.has("annotator") or first.has("generator_1")
    )


def _is_alpaca_eval_outputs(first: JsonObject) -> bool:
    known = {"instruction", "output", "generator", "dataset", "datasplit"}
    return first.has("instruction", "output", "generator") and first.data.keys() <= known


def is_arena_hard(first: JsonObject) -> bool:
    return first.has("model", "games")


def _is_promptfoo(first: JsonObject) -> bool:
    return first.has("testIdx", "promptIdx") or first.maybe("results").has("version", "results")


def _is_inspect(first: JsonObject) -> bool:
    return first.has("version", "status") and first.maybe("eval").has("task", "model")


def _is_inspect_listing(first: JsonObject) -> bool:
    """An eval set's own files: `logs.json`, with each log's header, and `eval-set.json`."""
    names = list(first.data)
    return first.has("eval_set_id", "tasks") or (bool(names) and _is_inspect(first.maybe(names[0])))


def _is_inspect_archive(file: File) -> bool:
    """By the name of its first member, which is there even if the rest is cut off."""
    members = (b"_journal/", b"header.json", b"samples/")
    return file.is_zip and (
        file.path.suffix == ".eval" or any(m in file.start[:60] for m in members)
    )


def _is_deepeval(first: JsonObject) -> bool:
    run = first.maybe("testRunData") or first
    return run.has("testCases") or run.has("conversationalTestCases")


def _is_lm_eval(first: JsonObject) -> bool:
    return first.has("doc_id", "resps", "filtered_resps")


def _is_lm_eval_summary(first: JsonObject) -> bool:
    return first.has("results", "configs", "versions")


def _is_braintrust(first: JsonObject) -> bool:
    events = first.get(braintrust_list(first))
    if isinstance(events, list) and events and isinstance(events[0], dict):
        first = JsonObject(events[0], first.place)
    scored_case = first.has("input", "output", "expected") and bool(first.maybe("scores"))
    return scored_case or first.has("span_id", "root_span_id")


def _is_braintrust_table(header: JsonObject) -> bool:
    ids = ("expected", "span_id", "root_span_id")
    return header.has("input", "output", "scores") and any(map(header.has, ids))


def braintrust_list(page: JsonObject) -> str:
    """A fetch has its events under one key, and a query under another."""
    return "events" if page.has("events") else "data"


def _is_llm_comparator(first: JsonObject) -> bool:
    examples = first.get("examples")
    example = examples[0] if isinstance(examples, list) and examples else None
    return first.has("models") and isinstance(example, dict) and "output_text_a" in example


def _is_azure(first: JsonObject) -> bool:
    records = first.get("rows")
    keys = records[0] if isinstance(records, list) and records else first.data
    if not isinstance(keys, dict) or any(key.startswith("feedback.") for key in keys):
        return False  # That is LangSmith's, whose outputs are the system's own.
    return any(key.startswith("inputs.") for key in keys) and any(map(AZURE_OUTPUT.fullmatch, keys))


def _is_phoenix(first: JsonObject) -> bool:
    return any(key.endswith(PHOENIX_DETAILS) for key in first.data)


def is_langfuse(first: JsonObject) -> bool:
    page = first.get("data")
    keys = page[0] if isinstance(page, list) and page else first.data
    found = {*map(langfuse_key, keys)} if isinstance(keys, dict) else set()
    return {"name", "source", "datatype"} <= found and bool(found & {"traceid", "projectid"})


@lru_cache(maxsize=1024)
def langfuse_key(key: str) -> str:
    """Blob storage has `trace_id` where the others have `traceId`."""
    return key.replace("_", "").lower()


def is_label_studio(first: JsonObject) -> bool:
    return first.has("annotations") and bool(first.maybe("data"))


def _is_label_studio_table(header: JsonObject) -> bool:
    return header.has("annotation_id", "annotator", "lead_time")


def _is_argilla(first: JsonObject) -> bool:
    return first.has("fields", "responses", "suggestions")


def _is_argilla_table(header: JsonObject) -> bool:
    return _is_argilla(header) or any(k.endswith(".responses.users") for k in header.data)


def _is_bench_answer(entry: JsonObject) -> bool:
    return entry.has("question_id", "model_id", "choices") or entry.has(
        "uid", "model", "messages", "ans_id"
    )


def _is_bench_question(entry: JsonObject) -> bool:
    asks = entry.has("question_id", "category", "turns") or entry.has("uid", "category", "prompt")
    extra = {"question_id", "uid", "category", "subcategory", "cluster", "language", "reference"}
    return asks and entry.data.keys() <= {*extra, "turns", "prompt"}


_DOCUMENTS: dict[str, Callable[[JsonObject], bool]] = {
    "fastchat": _is_fastchat,
    "alpaca-eval": _is_alpaca_eval,
    "arena-hard": is_arena_hard,
    "promptfoo": _is_promptfoo,
    "inspect": _is_inspect,
    "deepeval": _is_deepeval,
    "lm-eval": _is_lm_eval,
    "braintrust": _is_braintrust,
    "llm-comparator": _is_llm_comparator,
    "azure": _is_azure,
    "phoenix": _is_phoenix,
    "langfuse": is_langfuse,
    "label-studio": is_label_studio,
    "argilla": _is_argilla,
}
FORMATS = tuple(_DOCUMENTS)

# Those that may also be frames, CSV files and the like, known by their columns' names.
_TABLES: dict[str, Callable[[JsonObject], bool]] = {
    "braintrust": _is_braintrust_table,
    "azure": _is_azure,
    "phoenix": _is_phoenix,
    "langfuse": is_langfuse,
    "label-studio": _is_label_studio_table,
    "argilla": _is_argilla_table,
}
# Those that are also read as plain tables, by a user who names the column of outcomes.
_EXPORTS = ("llm-comparator", "azure", "phoenix", "langfuse", "label-studio", "argilla")

# Files that harnesses keep beside their judgments, and what to read instead.
COMPANIONS = [
    (_is_bench_answer, "answers", "the files in model_judgment"),
    (_is_bench_question, "questions", "the files in model_judgment"),
    (_is_alpaca_eval_outputs, "one model's outputs", "annotations.json"),
    (_is_lm_eval_summary, "totals", "the samples_*.jsonl that lm-eval logs"),
    (_is_inspect_listing, "a list of logs", "the logs"),
]


def is_claimed(first: JsonObject) -> bool:
    """Whether a file that starts so may be a harness's, and so depend on its name and folder."""
    tests = [
        *_DOCUMENTS.values(),
        *_TABLES.values(),
        *(is_companion for is_companion, _, _ in COMPANIONS),
    ]
    return any(test(first) for test in tests)


def is_frame(first: JsonObject) -> bool:
    """Whether the object is a table's columns, as `DataFrame.to_json()` writes them."""
    columns = list(first.data.values())
    if len(columns) < 2 or not all(isinstance(column, dict | list) for column in columns):
        return False
    indexes = {tuple(column) if isinstance(column, dict) else len(column) for column in columns}
    return len(indexes) == 1 and any(recognises(first) for recognises in _TABLES.values())


def recognised(file: File, first: JsonObject) -> str | None:
    if _is_inspect_archive(file):
        return "inspect"
    options = file.options
    tests = _DOCUMENTS if file.is_json and not file.table else _TABLES
    format = next((name for name, recognises in tests.items() if recognises(first)), None)
    if format in _EXPORTS and not options.labels_for:
        is_flat = format == "label-studio" and file.table
        named = {options.column.get(role) for role in OUTCOMES} - {None, OWN_RESULT}
        return None if is_flat or named else format
    return format
