"""Can a judge be trusted, and which of several is best?"""

from judgebias.analysis.validate.review import Review
from judgebias.analysis.validate.validation import Settings, gated, validate

__all__ = ["Review", "Settings", "gated", "validate"]
