"""The manual suggests no model that its maker's SDK lists for shutdown."""

import re
from pathlib import Path

from tests.test_docs import PAGES


def test_no_example_names_a_retired_model():
    from anthropic.resources.messages import DEPRECATED_MODELS
    from openai.types.shared import chat_model

    notice = Path(chat_model.__file__).read_text().partition("Deprecated values:")[2]
    retired = {*DEPRECATED_MODELS, *re.findall(r'"([\w.-]+)"', notice)}
    manual = "\n".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"(?:openai|anthropic):([\w.-]*\w)", manual))
    assert "gpt-4o-mini" in retired
    assert named
    assert not named & retired
