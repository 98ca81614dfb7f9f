"""A line of Markdown as its words. A claim is the same claim with and without its emphasis."""

import re

# Every part is bounded, so a text of any length is read in time that is in line with it.
_INLINE = r"""(?xs)
    (?= [`\\~<*_!\[] )  # Most characters begin no markup, and fail at this one test.
    (?:
      (?P<code> ``.{1,500}?`` | `[^`]{1,500}` )
    | \\(?P<escaped> [*_\#<>|\[\]] )
    | ~~[^~]{1,2000}~~ | <(?P<struck>del|s|strike)>[^<]{0,2000}</(?P=struck)>
    | (?<![/*])\*\*(?![\s*/])(?P<strong> (?:`[^`]{1,200}`|[^*]|\*(?!\*)){1,500}+ )\*\*
    | (?<![\w*/.])\*(?P<slanted> \w[^*`]{0,300} )(?<![\s/.-])\*(?![\w*/])
    | (?<![\w/.])_(?P<underlined> [^\W_][^_`]{0,300} )(?<!\s)_(?![\w/]|\.\w)
    | (?P<image>!)?\[(?P<label> (?:[^\[\]]|\[[^\[\]]{0,100}\]){0,300}+ )\]
        \((?P<target> [^\s()]{0,500}+ )[^()\n]{0,200}\)
    | \[(?P<referring> `[^`]{1,200}` )\]\[[^\[\]\s]{0,200}\]
    | </?(?:b|i|em|strong|kbd|code|summary|details|sub|sup)> | (?P<line_break> <br\ ?/?> )
    )
"""
_MARKS = frozenset("*_[~<\\")


def prose(text: str, *, paths: bool = False) -> str:
    """The text without emphasis and without what is struck out.

    A link to a web page keeps its address in brackets. With `paths`, so does a link to a file.
    """
    if _MARKS.isdisjoint(text):
        return text.strip()
    return re.sub(_INLINE, lambda found: _shown(found, paths=paths), text).strip()


def _shown(found: re.Match[str], *, paths: bool) -> str:
    if found["line_break"]:
        return " "
    if found["target"] is not None:
        return _link(found, paths=paths)
    emphasised = found["strong"] or found["slanted"] or found["underlined"]
    if emphasised:
        return prose(emphasised, paths=paths)
    return found["code"] or found["referring"] or found["escaped"] or ""


def _link(found: re.Match[str], *, paths: bool) -> str:
    label = prose(found["label"])
    target = found["target"].removeprefix("mdc:")  # Cursor writes this before a path from the project's root.
    is_wanted = "://" in target or (paths and not target.startswith("#"))
    is_the_label = target.removeprefix("./").strip("/") == label.strip("`/")
    if is_wanted and target and not is_the_label:
        return f"{label} ({target})"
    return label
