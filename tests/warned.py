"""A result's warnings, found by their words."""


def _all_of(result):
    # A calculation's own record has only notices; they join the warnings with the words.
    return list(dict.fromkeys([*result.warnings, *result.notices]))


def warning(result, words):
    """The one warning that holds the words, or "" if none does."""
    found = [text for text in _all_of(result) if words in text]
    assert len(found) <= 1, found
    return found[0] if found else ""


def only_warning(result):
    (text,) = _all_of(result)
    return text
