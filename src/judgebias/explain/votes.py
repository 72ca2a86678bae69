"""Why a sample cannot be drawn, or saved votes cannot be used."""

from __future__ import annotations

from judgebias.model.text import Option

_BY_VERDICT = Option("labels_chosen", "by_verdict")
