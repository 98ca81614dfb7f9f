"""Where an imported claim stood, as its `source` tells: `KEY#ANCHOR.CUT.DIGEST`.

The key names the file, and the anchor the section or the decision record. The cut says how the file was cut into
claims; the first release wrote none. The digest is of what the claim says.
"""

from functools import lru_cache
from typing import NamedTuple

RECORD, EXPORTED = "record", "claim"
"""How the anchors of decision records, and of exported claims, begin."""
EXPORTS = "export:"
"""The one key of all exports, whose claims have ids of their own."""
CUT = "2"


class Spot(NamedTuple):
    key: str
    anchor: str
    digest: str
    is_of_this_cut: bool = True

    def __str__(self) -> str:
        return f"{self.key}#{self.anchor}.{CUT}.{self.digest}"

    @property
    def record(self) -> str:
        """The anchor of the decision record that it is, or is a part of. Otherwise it is empty."""
        return self.anchor.partition("-")[0] if self.anchor.startswith(RECORD) else ""


@lru_cache(maxsize=4096)
def parse(source: str) -> Spot:
    key, _, rest = source.rpartition("#")
    pieces = rest.split(".")
    return Spot(key, pieces[0], pieces[-1], len(pieces) > 2 or key == EXPORTS)


def are_of_one_document(source: str | None, other: str | None) -> bool:
    """Each record in a log of decisions is a document of its own."""
    if not (source and other):
        return False
    one, another = parse(source), parse(other)
    return one.key == another.key != EXPORTS and one.record == another.record


def are_side_by_side(source: str | None, other: str | None) -> bool:
    """The statements of one section, or of one decision record, were written to hold together."""
    if not (source and other and are_of_one_document(source, other)):
        return False
    one, another = parse(source), parse(other)
    return bool(one.record) or one.anchor == another.anchor
