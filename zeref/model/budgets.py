"""How the size of what a model reads is measured."""


def tokens(text: str) -> int:
    """The one measure of every budget: a token is four bytes of UTF-8, rounded up."""
    return -(-len(text.encode()) // 4)
