"""A command line as it may be shown."""

from __future__ import annotations

import re
from collections.abc import Sequence

from judgebias.model.credentials import REDACTED, is_variable, redacted_argument


def redacted_command(arguments: Sequence[str]) -> list[str]:
    return list(map(_redacted, arguments, ["", *arguments]))


def _redacted(argument: str, before: str) -> str:
    """What follows some options is a credential, whatever it looks like."""
    value = re.sub(r"\A--[\w-]+=", "", argument)
    flag = argument.removesuffix(value)
    option = flag or ("" if "=" in before or value.startswith("--") else before)
    if re.match("--api[_-]key", option) and not is_variable(value):
        return flag + REDACTED
    if option.startswith("--header") or re.match(r"\s*extra_headers\b", value):
        return flag + "".join(re.findall(r"^[\w.-]+=(?=[^=])", value)) + REDACTED
    return redacted_argument(argument)
