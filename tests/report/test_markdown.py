import pytest
from markdown_it import MarkdownIt

from judgebias.model.text import Command, fill
from judgebias.report.document import Grid, GridColumn, GridRow, Item, Items, Paragraph
from judgebias.report.markdown import as_markdown
from tests.report import records
from tests.report.reading import screen

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = [
    "<img src=x></script>",
    "**b** _i_ ~~s~~ [l](x) ![i](x) &amp; $x^$",
    "a|b",
    "a\\|b\\",
    "# title",
    "- item",
    "1. item",
    "---",
    "> quote",
    "@team/all|x",
    "__init__",
]


def inline(markdown):
    return [child for token in PARSER.parse(markdown) for child in token.children or ()]


def shape(markdown):
    """The elements of the page, whatever its text."""
    blocks = [token.type for token in PARSER.parse(markdown)]
    return blocks, [t.type for t in inline(markdown) if t.type not in ("text", "code_inline")]


@pytest.mark.parametrize("record", records.ALL)
@pytest.mark.parametrize("text", [*AWKWARD, "two\n\nlines", "`", "``` x"])
def test_users_text_adds_no_element(record, text):
    assert shape(as_markdown(screen(record(text)))) == shape(as_markdown(screen(record("plain"))))


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_reads_as_it_was_typed(text):
    for block in (
        Paragraph(text),
        Items([Item("", text)]),
        Grid([GridColumn("")], [GridRow([text])]),
    ):
        assert "".join(token.content for token in inline(as_markdown([block]))) == text


@pytest.mark.parametrize("text", ["@octocat", "#12", "https://x.test/a", "www.x.test", ":tada:"])
def test_what_github_would_link_is_code(text):
    tokens = inline(as_markdown(screen(records.audit(text))))
    assert {token.type for token in tokens if text in token.content} == {"code_inline"}


def test_a_command_is_code_and_unescaped():
    command = "judgebias run 'my_*.csv' --out 'a`b'"
    said = fill("Run {}.", Command("run", ("my_*.csv",)).given(out="a`b"))
    tokens = inline(as_markdown([Paragraph(said)]))
    assert [token.content for token in tokens if token.type == "code_inline"] == [command]


def test_steps_are_a_table_under_the_conclusion():
    text = as_markdown(screen(records.comparison()))
    assert text.startswith("### The conclusion on new.\n")
    assert "| Both orders | 62.0% | 59.0 to 65.0 | decides |" in text


def test_a_verbatim_paragraph_keeps_its_lines_and_marks():
    text = "# Task\n```\n**x**  y"
    (block,) = PARSER.parse(as_markdown([Paragraph(text, wrap=False)]))
    assert (block.type, block.content) == ("code_block", text + "\n")
