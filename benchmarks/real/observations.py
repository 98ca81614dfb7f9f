"""What a part observes, and the totals that are printed."""

from collections import Counter
from typing import NamedTuple


class Observation(NamedTuple):
    figure: str
    count: int
    """How often it happened. True and False serve for a single case."""
    among: int = 1
    fault: str = ""
    """Where to look, if the product got this case wrong."""


def totals(observations):
    """The count and its base for each figure, in the order in which the figures first came up."""
    counts, bases = Counter(), Counter()
    for observation in observations:
        counts[observation.figure] += observation.count
        bases[observation.figure] += observation.among
    return {figure: (counts[figure], base) for figure, base in bases.items() if base}
