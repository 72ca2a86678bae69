"""Can a judge be trusted, and which of several is best?"""

from judgebias.analysis.validate.review import Review
from judgebias.analysis.validate.validation import Settings, held_to, validate

__all__ = ["Review", "Settings", "held_to", "validate"]
