"""No name that a release documented has gone. `surface.py` says how names/ is read."""

from functools import partial

import pytest

import judgebias
from tests.labelled import rows
from tests.released import results, surface


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@pytest.fixture(scope="module")
def found(folder):
    return results.of_all_commands(folder)


def check(part, has):
    pinned = surface.pinned(part)
    assert [f"{owner}: {name}" for owner, name in pinned if not has(owner, name)] == []
    # The lookup can fail: it finds none of them under another spelling.
    renamed = [(owner, name.rstrip("=") + "x" + "=" * name.endswith("=")) for owner, name in pinned]
    assert [f"{owner}: {name}" for owner, name in renamed if has(owner, name)] == []


def test_no_flag_has_gone():
    check("flags", surface.has_flag)


def test_no_python_name_or_keyword_has_gone():
    check("python", surface.has_python_name)


def test_no_format_or_role_has_gone():
    check("reading", surface.reads)


def test_no_key_or_value_of_a_result_has_gone(found):
    check("keys", partial(surface.has_key, found))


def test_no_method_of_a_result_has_gone(found):
    check("methods", partial(surface.has_method, found))


def test_no_column_of_a_written_table_has_gone(found, folder):
    check("columns", partial(surface.has_column, folder))


def test_the_documented_frames_and_figure_keep_their_names():
    audit = judgebias.audit(rows())
    assert {"name", "estimate", "ci_low", "ci_high"} <= set(audit.to_pandas())
    assert "findings" in audit.figures()
    frame = judgebias.swap_and_judge([(1, "one", "other")], results.longer)
    assert {"item_id", "pick_ab", "pick_ba", "inconsistent"} <= set(frame)
