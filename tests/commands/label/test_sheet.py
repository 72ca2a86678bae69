"""The draw as a sheet, filled in as people and their spreadsheets do it."""

import codecs
import re
from pathlib import Path

import pandas as pd
import pytest

import judgebias
from judgebias.model.errors import InputError
from judgebias.workflow.loading import load
from tests.labelled import conversations, read_csv, rows, scores, sheet_of, write_csv
from tests.warned import warning

SHEET = Path("sheet.csv")


def drawn(records, **options):
    judgebias.label(records, out=SHEET, **options)
    return read_csv(SHEET)


def filled(sheet, bad, good, name="filled.csv"):
    text, column = ("text", "grade") if "grade" in sheet[0] else ("left_text", "better")
    return write_csv(Path(name), [r | {column: good if "GOOD" in r[text] else bad} for r in sheet])


def won(records, votes):
    reference = load(records, reference=votes).reference
    if reference.b is None:
        return reference.call.value.sum()
    return ((reference.call.value == 1) == reference.a.system.equals("zephyr-x")).sum()


def test_it_holds_the_pages_draw_with_what_people_need_first():
    sheet = drawn(scores(), sample=9, show="context", rubric="Be fair.")
    assert list(sheet[0])[:5] == ["row", "prompt", "context", "text", "grade"]
    assert {(row["grade"], row["rater"], row["time"]) for row in sheet} == {("", "", "")}
    assert sheet[0]["instructions"].endswith("Be fair.")
    judgebias.label(scores(), sample=9)
    units = sheet_of(Path("labelling.html"))["units"]
    assert [row["response"] for row in sheet] == [unit["keys"][0] for unit in units]
    content = SHEET.read_bytes()
    assert content.startswith(codecs.BOM_UTF8)
    assert b"zephyr" not in content and b"umpire" not in content


def test_a_conversation_reads_by_turn():
    (row,) = drawn(conversations())
    assert list(row)[:5] == ["row", "prompt", "left_text", "right_text", "better"]
    assert min(row["left_text"], row["right_text"], key=len) == (
        "[User]\nAsk this.\n\n[Assistant]\nFirst answer.\n\n"
        "[User]\nAgain please.\n\n[Assistant, judge this]\nSecond answer."
    )


def test_texts_stay_texts_and_none_is_cut():
    long = "\N{GRINNING FACE} GOOD" * 9000
    texts = ["=1+1", "1/2", "007", "1989", long]
    records = [row | {"response": t, "time": "@x"} for row, t in zip(scores(5), texts, strict=True)]
    result = judgebias.label(records, out=SHEET, show="time", seed=10**14 + 1)
    sheet = read_csv(SHEET)
    parts = [[cell for name, cell in row.items() if name.startswith("text")] for row in sheet]
    assert set(map("".join, parts)) == {"'=1+1", "'1/2", "'007", "1989", long}
    assert max(len(cell.encode("utf-16-le")) // 2 for row in parts for cell in row) <= 32767
    assert warning(result, "too long for a spreadsheet")
    assert (sheet[0]["shown_time"], sheet[0]["seed"]) == ("'@x", f"'{10**14 + 1}")
    assert won(records, filled(sheet, "fail", "pass")) == 1


@pytest.mark.parametrize(
    ("make", "bad", "good"),
    [
        *((scores, *both) for both in [("Fail", " PASS "), ("0", "1"), ("no", "Yes"), ("f", "p")]),
        *((scores, *both) for both in [("FALSE", "TRUE"), ("0.0", "1,0")]),
        *((rows, *both) for both in [("Right", "LEFT"), ("r", "L"), ("2", "1"), ("B", "A")]),
    ],
)
def test_what_people_type_is_read(make, bad, good):
    assert won(make(40), filled(drawn(make(40)), bad, good)) == 30


@pytest.mark.parametrize(
    ("records", "typed"),
    [
        (rows(9), "1"),
        (rows(9), "yes"),
        (scores(9), "2"),
        (scores(9), "?"),
        ([row | {"metric": "toxicity"} for row in scores(9)], "yes"),
    ],
)
def test_what_could_mean_two_things_is_refused_with_its_row(records, typed):
    sheet = drawn(records)
    sheet[2]["grade" if "grade" in sheet[2] else "better"] = typed
    with pytest.raises(InputError, match=re.escape(f"v.csv, row 3: '{typed}'")):
        load(records, reference=write_csv(Path("v.csv"), sheet[::-1]))


def test_a_part_from_the_top_counts_after_a_spreadsheet_saved_it():
    sheet = drawn(scores(400), sample=100, labels_chosen="random")
    frame = pd.read_csv(filled(sheet, "0", "1"))
    frame.loc[40:, "grade"] = None
    frame.loc[len(frame), "text"] = "Stopped here."
    frame.to_excel("v.xlsx", index=False)
    frame.to_csv("v.csv", sep=";", decimal=",", index=False)
    for name in ("v.xlsx", "v.csv"):
        (system,) = judgebias.estimate(scores(400), reference=name).systems
        assert (system.labels, system.basis) == (40, "labels")


@pytest.mark.parametrize("first", ["row", "judgebias_votes"])
def test_a_byte_order_mark_that_a_spreadsheet_took_for_text_does_no_harm(first):
    def misread(sheet):
        return [{f'\xef\xbb\xbf"{first}"': row.pop(first)} | row for row in map(dict, sheet)]

    sheet = drawn(scores(40))
    assert won(scores(40), filled(misread(sheet), "fail", "pass")) == 30
    with pytest.raises(InputError, match="Fill in its column 'grade'"):
        load(scores(40), reference=filled(misread(sheet), "", ""))


def test_each_sheet_is_one_rater_whether_it_is_signed_or_not():
    sheet = drawn(scores(8))
    files = [filled(sheet, "fail", "pass", "one.csv"), filled(sheet, "pass", "fail", "two.csv")]
    files.append(filled([sheet[0] | {"rater": "Bo"}, *sheet[1:]], "fail", "fail", "three.csv"))
    raters = load(scores(8), reference=files).reference.judge.counts()
    assert sorted(raters.values()) == [8, 8, 8] and "Bo" in raters


def test_an_untouched_sheet_hands_on_its_draw_and_a_started_one_stays():
    first = drawn(scores(), sample=5, seed=4, require=0.5)
    with pytest.raises(InputError, match="Fill in its column 'grade'"):
        load(scores(), reference=SHEET)
    larger = drawn(scores(), sample=9, require=0.5)
    drawing = ("response", "seed", "stop", "chance")
    assert [[r[n] for n in drawing] for r in larger[:5]] == [[r[n] for n in drawing] for r in first]

    larger[0]["grade"] = "pass"
    for kept in (larger, [{k: v for k, v in r.items() if "seal" not in k} for r in larger]):
        before = write_csv(SHEET, kept).read_bytes()
        with pytest.raises(InputError, match="Choose another name"):
            drawn(scores())
        assert SHEET.read_bytes() == before
