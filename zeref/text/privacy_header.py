"""A file that tried to say `privacy: local`, and failed, must not be read as one to share."""

import re
from difflib import SequenceMatcher

from zeref.model.claims import Json
from zeref.model.errors import InputError

_TOP_LINES = 40
"""How far down a broken header is looked for."""
_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_SETTING = re.compile(r"[^\w`]{0,12}([a-z]{5,10})[^\w`]{1,8}([a-z_-]{4,10})[^\w#]{0,12}(?:#.*)?")


def refuse_if_broken(text: str, header: Json) -> None:
    """`header` is the front matter as it was read from `text`. Raises InputError with the cause."""
    if str(header.get("privacy")).strip().lower() == "local":
        return
    top = "\n".join(text.lstrip().split("\n", _TOP_LINES)[:_TOP_LINES])
    for line in _CODE.sub("", top).lower().split("\n"):
        setting = _SETTING.fullmatch(line.strip())
        if not (setting and _means_local(*setting.groups())):
            continue
        if setting.groups() != ("privacy", "local"):
            raise InputError(f"`{setting[1]}: {setting[2]}` looks like a misspelt `privacy: local`.", "Correct it.")
        raise InputError(
            "It says `privacy: local`, but not as front matter that can be read.",
            "Put that, unindented, between two lines of --- at the very top of the file.",
        )


def _means_local(key: str, value: str) -> bool:
    is_privacy = key == "private" or _is_close(key, "privacy")
    return is_privacy and (value.startswith("local") or _is_close(value, "local"))


def _is_close(word: str, meant: str) -> bool:
    return SequenceMatcher(None, word, meant).ratio() >= 0.75
