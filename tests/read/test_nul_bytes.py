"""A crash or a broken copy leaves NUL bytes where rows were."""

import gzip
import json

import pytest

from judgebias import InputError, estimate, run

ROWS = [{"item": n, "response": f"The answer, number {n}.", "score": n % 2} for n in range(120)]


def content(suffix, rows=ROWS):
    if suffix == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    between = "," if suffix == "csv" else "\t"
    lines = [rows[0], *([row["item"], f'"{row["response"]}"', row["score"]] for row in rows)]
    return "".join(between.join(map(str, line)) + "\n" for line in lines)


def zeroed(text, start, size):
    return text[:start] + "\0" * size + text[start + size :]


def within_texts(text):
    """From one row's text to a later row's, so that what is left is a well-formed row."""
    start = text.index("number 50.")
    return zeroed(text, start, text.index("number 59.") - start)


@pytest.mark.parametrize(
    ("suffix", "pack", "encoding"),
    [
        ("csv", bytes, "utf-8"),
        ("csv", gzip.compress, "utf-16"),
        ("tsv", bytes, "utf-16"),
        ("tsv", gzip.compress, "utf-8"),
        ("jsonl", bytes, "utf-8"),
        ("jsonl", gzip.compress, "utf-16"),
    ],
)
def test_rows_lost_to_nul_bytes_stop_the_read(tmp_path, suffix, pack, encoding):
    path = tmp_path / f"scores.{suffix}"
    path.write_bytes(pack(content(suffix).encode(encoding)))
    whole = estimate(path)
    assert whole.calls.used == 120
    assert not any("NUL" in warning for warning in whole.warnings)
    path.write_bytes(pack(within_texts(content(suffix)).encode(encoding)))
    with pytest.raises(InputError, match=r"scores.*line 5[12] (holds \d+ NUL|is not valid JSON)"):
        estimate(path)


SIZES = [1, 2, 3, 40, 300]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_no_place_or_length_passes_in_silence(tmp_path, suffix, size):
    path, text = tmp_path / f"scores.{suffix}", content(suffix)
    path.write_text(text)
    assert estimate(path).calls.read == 120
    # Between them, the five sizes begin at every second place of a row.
    for start in [
        *range(1500 + 2 * SIZES.index(size), 1560, 10),
        text.index("\n", 1500) + 1,
        len(text) - size,
    ]:
        path.write_text(zeroed(text, start, size))
        try:
            result = estimate(path)
        except InputError as error:
            assert path.name in str(error)
        else:
            assert result.calls.read == 120 or any("cut off" in it for it in result.warnings)
            assert any("NUL" in it or "cut off" in it for it in result.warnings)


def test_one_of_many_small_files_is_named(tmp_path):
    for number in range(15):
        text = content("csv", [row | {"item": 200 * number + row["item"]} for row in ROWS])
        (tmp_path / f"part-{number}.csv").write_text(within_texts(text) if number == 7 else text)
    with pytest.raises(InputError, match=r"part-7.csv, line 52 holds"):
        estimate(tmp_path)


@pytest.mark.parametrize(("size", "status"), [(1, 0), (300, 3)])
def test_a_run_table_whose_text_holds_them_opens_whole(tmp_path, size, status):
    rows = [{"item": n, "response": f"It{chr(0) * size * (n == 5)} is {n}."} for n in range(40)]
    run(rows, lambda response: True, scale="pass/fail", out=tmp_path / "run.csv")
    again = run(tmp_path / "run.csv", lambda response: True, scale="pass/fail")
    assert [row["response"] for row in again.rows] == [row["response"] for row in rows]
    result = estimate(tmp_path / "run.csv", require=0.5, trust_judge=True, pass_at=1)
    assert (result.calls.used, result.gate.exit) == (40, status)
    assert any(f"{size} NUL byte" in warning for warning in result.warnings)
