"""Whether a string looks like a secret, or like a word, a name, a template or a piece of code."""

from zeref.guards.privacy.matching import matches, shape_of, word_list, words

_HEX = "0123456789abcdefABCDEF"
_SEPARATORS = str.maketrans("+/_-.=%", " " * 7)
# A variable, a template, a path, a call, an attribute or a constant's name: each says where the value is, not what.
_REFERENCE = r"""(?x)^(?:
    [<{\[(] | [$%@:!&*\#]+[{(\[] | [$%@:!&*]+[A-Za-z_][A-Za-z_.:]*%?$ | \$[A-Z_][A-Z0-9_]*\b | [.~]*/[\w.-]+(?:/|$) | --
  | [a-z][a-z0-9+]*:(?://|[a-z]+[:/]) | [A-Za-z_][A-Za-z_.:>-]*\d{0,2}[(\[<](?:$|["'\w.]*(?:[)\]>,]|$))
  | [A-Za-z_]+(?:(?:\.|::|->|\?\.)[A-Za-z_][A-Za-z_]*\d?)+!?$ | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$
)"""


def is_hex(value: str) -> bool:
    return not value.strip(_HEX)


def pieces(value: str) -> list[str]:
    return value.translate(_SEPARATORS).split()


def is_random(value: str) -> bool:
    """Whether digits and letter case change too often for words.

    Entropy cannot tell: at these lengths `AbstractBeanFactoryParser` has as much of it as a key.
    """
    shape = shape_of(value)
    changes = sum(map(shape.count, (b"a0", b"0a", b"A0", b"0A")))
    if b"aA" not in shape:
        return changes >= max(3, len(shape) * 0.14)
    capitals = shape.count(b"A") - shape.count(b"Aaa")  # Those that do not begin a word.
    return changes + shape.count(b"aA") + capitals >= len(shape) * 0.36


def is_masked(value: str) -> bool:
    """Whether the value was blanked out, or is a template to be filled in."""
    if any(mark in value for mark in ("xxxxx", "XXXXX", "***", "...", "•••", "00000000000")):
        return True
    return not word_list("templates").isdisjoint(words(value)) and not any(map(is_random, pieces(value)))


def is_literal(value: str) -> bool:
    """Whether the value could be the credential itself."""
    return not (is_masked(value) or value.lower() in word_list("blanks") or matches(_REFERENCE, value))


def is_password_like(value: str) -> bool:
    """Whether the value mixes letters with digits or symbols as no word, name, version or quantity does."""
    value = value.removesuffix("**")  # The end of Markdown's bold type.
    if len(value) < 6 or not value.isascii() or not is_literal(value):
        return False
    parts = [part for part in words(value) if not part.startswith(tuple(word_list("terms")))]
    mixed = any(len(part) >= 6 and not part.isalpha() and part[0].isalpha() for part in parts)
    marked = any(symbol in value for symbol in "!@#$%^&*") and any(map(str.isalpha, value))
    return mixed or marked or (any(len(part) >= 7 for part in parts) and is_random(value))


def is_strong_password(value: str) -> bool:
    """Both letter cases, a digit, and a symbol or no words: enough to count anywhere near "password"."""
    varied = set(shape_of(value)) >= set(b"aA0") and set(value).isdisjoint("/.=:(<")
    if not varied or not is_password_like(value):
        return False
    return not set(value).isdisjoint("!@#$%^&*") or is_random(max(pieces(value), key=len))
