"""Can a judge be trusted, and which of several is best?"""

from judgebias.commands.validate.calculation.review import Review
from judgebias.commands.validate.calculation.validation import held_to, validate

__all__ = ["Review", "held_to", "validate"]
