"""The measures of a read: its size, and how well it covers a query."""

COVERAGES = ("none", "partial", "direct")


def tokens(text: str) -> int:
    """The one measure of every budget: a token is four bytes of UTF-8, rounded up."""
    return -(-len(text.encode()) // 4)
