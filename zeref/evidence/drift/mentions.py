"""Finding the words in a statement that could name something."""

import re
from collections.abc import Iterator

from zeref.evidence.drift import commands, packages, wording
from zeref.evidence.drift.mention import AS_CODE, LINK, Mention

MAX_CHARACTERS = 20_000
"""Only this much of one paragraph or line is read."""
_SPAN = r"(?s)(?<!`)(`+)(?!`)(.{1,400}?)(?<!`)\1(?!`)"
_LINK = r"\]\(<?(?:mdc:)?([^\s()<>#?:]+)(?:[#?][^\s()]*)?>?(?: \"[^\"]*\")?\)|(?<![^\s(])@([\w./-]+\.md)\b"
_URL = r"\b[a-z]{2,10}://[^\s`)]*"
_PATH = r"(?a)(?<![\w./~$*<>{}\]@\\-])(?:[\w.*@/-]|\[[\w.]+\]|(?<=/)\(\w+\)|\\(?=\w))+(?![\w<{])"
_COMPOUND = r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}"
_COMPOUND_IDENTIFIER = rf"(?a)(?<![\w/<{{-])(?=\w*?(?:{_COMPOUND}))[A-Za-z_]\w{{2,}}+(?![/>}}*-])"
_FLAG = r"(?a)(?<![\w-])--[a-z][a-z0-9]+(?:-[a-z0-9]+)*(?![\w*-])"
_ROUTE = r"(?a)(?:(?<![^\s`(\"'])|(?<=:\d{4}))(?:/(?:[\w-]+|:\w+|\{\w+\}|<[\w:]+>))+(?![\w/*-]|\.\w)"
_ADDRESS = r"(?:@[\w-]+|(?:[a-z0-9-]+\.)+(?:io|com|org|net|dev))(?:/[\w.-]*\w)+"
"""Of an image, a module or a scoped package: `ghcr.io/acme/shop`, `@acme/ui`."""
_LITERAL = r"""\d+(?:[._,]\d+)*(?![\w-])|[Tt]rue\b|[Ff]alse\b|"[\w.-]{1,24}"|'[\w.-]{1,24}'"""
_ASSIGNMENT = rf"""(?a)"?([A-Za-z_][\w.-]*)"?\s*[=:]\s*({_LITERAL}|[a-z][\w.-]{{0,23}}$)"""
_STATED_VALUE = rf"""(?ax) (?: `([A-Za-z_][\w.-]*)` | \b([A-Za-z]+_\w+) )
    \s* (?: \((?:default(?:s\ to|:)?\s*)? | [=:]\s* | (?:is\ set\ to|is|of|to|defaults\ to|stays\ at)\s+ )
    (?: `?({_LITERAL}) | `([a-z][\w.-]{{0,23}})` )"""
_MEASURES = "port|timeout|length|width|limit|size|retries|threshold|interval|ttl|workers|depth|connections"
_IS = "is|of|to|at|is set to|defaults?(?: to|:)?"
_STATED_MEASURE = rf"(?ai)\b((?:[a-z]+[ -])?(?:{_MEASURES}))s?\W{{0,3}}(?: ?(?:{_IS}))? \W?(\d++)(?![.,]\d)"
_PROSE_COMMAND = r"""(?x) \b(?: (?:npm|pnpm|yarn|bun|mise|uv|poetry)\ run | deno\ task | tox\ -e | npm | pnpm | yarn
    | (?:(?<=[Rr]un\ )|(?<=with\ )|(?<=[Uu]se\ )|(?<=via\ )) (?:make|just|task|poe|cargo) ) \ [\w:-]*\w"""
_PROSE_MANAGER = r"""(?ix) (?: \b(?:uses?|using|with|is|through|manager\W*) \s+ \W{0,3} | ^\W* )
    (npm|pnpm|yarn|bun|uv|poetry|pipenv|pdm) \b (?![/.-]\w | \ (?:registry|package\b|publish))"""
_PACKAGE = r"(?a)(?<![\w./@-])@?[A-Za-z][\w@/.-]*\w"
_VERSION = r"""(?ax) [`*]{0,3} (?: @ | :?[`*]{0,3}\ ?\(?(?:version\ )? ) [`*]{0,2} (>=|≥|==|[\^~]>?)? \ ?v?
    (\d{1,4}(?:\.\d+){0,2}) (?:\.x)? (?![\w%/-]|[.,]\d) (\+ | `?\ (?:or|and)\ (?:newer|later|higher|above|up))?"""
_WORDS_IN_A_NAME = 3
_NAMING_STYLE = r"(?i)(?:(?:upper|lower|screaming)[_-]?)?(?:pascal|camel|snake|kebab|title|upper|lower)[_-]?case"


def in_prose(text: str) -> list[Mention]:
    """In a sentence or a paragraph, which may have Markdown's links and spans of code in it."""
    text = text[:MAX_CHARACTERS].replace("\xa0", " ")
    found = []
    if "](" in text or "@" in text:
        for link in re.finditer(_LINK, text):
            target = link.lastindex or 1
            found.append(Mention("path", link[target], link.start(target), LINK, firm=True))
        text = _blanked(_LINK, text)
    text = _blanked(_URL, text)
    for span in re.finditer(_SPAN, text):
        found.extend(_in_span(span[2], span.start(2)))
    found.extend(_packages(text))
    found.extend(_settings(text))
    # A command in a span of code has been read as a command, which tells whether it is about the project.
    without_commands = re.sub(_SPAN, lambda span: " " * len(span[0]) if " " in span[2] else span[0], text)
    for manager in re.finditer(_PROSE_MANAGER, without_commands):
        found.append(Mention("manager", manager[1].lower(), manager.start(1)))

    plain = _blanked(_SPAN, text)
    for command in re.finditer(_PROSE_COMMAND, plain):
        named = commands.read(command[0], command.start(), "")[0]
        found.extend(one._replace(firm=False) for one in named if one.kind == "task")
    found.extend(_tokens(_blanked(r"(?<![\w/*])\*\*(?=\w)|(?<=[\w):])\*\*(?![\w/*])", plain), 0))
    return _without_styles_of_naming(found, text)


def in_shell(line: str, folder: str) -> tuple[list[Mention], str]:
    """In a line of a shell block that runs in `folder`. It also gives the folder that the next line runs in."""
    code = re.split(r"(?:^|\s)#", line[:MAX_CHARACTERS])[0]
    found, next_folder = commands.read(code, 0, folder)
    for token in _tokens(re.sub(r"\w+://(?!localhost)\S*", lambda url: " " * len(url[0]), code), 0):
        found.append(token._replace(folder=folder))
    found.extend(in_prose(" " * len(code) + line[len(code) :]))
    return found, next_folder


def in_source(line: str) -> list[Mention]:
    """In a line of an example program. Most of its words are its own, so only types and calls are taken."""
    code = _blanked(r"""(?://|#\s).*|"[^"]*"|'[^']*'""", line[:MAX_CHARACTERS])
    found = []
    for word in re.finditer(_COMPOUND_IDENTIFIER, code):
        is_called = code.startswith(("(", "!("), word.end())
        if is_called or word[0][0].isupper():
            found.append(Mention("symbol", word[0], word.start()))
    return found


def _without_styles_of_naming(found: list[Mention], text: str) -> list[Mention]:
    """In "Types are PascalCase, e.g. `UsageData`", neither word is a symbol that the statement relies on."""
    styles = [one for one in found if one.kind == "symbol" and re.fullmatch(_NAMING_STYLE, one.said)]
    if not styles:
        return found
    examples = [one for one in found if one.kind == "symbol" and wording.is_an_example(text, one.start)]
    return [one for one in found if one not in styles and one not in examples]


def _in_span(code: str, start: int) -> Iterator[Mention]:
    yield from commands.read(code, start, "")[0]
    alone = re.fullmatch(r"[@#$.:]?((?:\w+(?:\.|::|#|->))*\w+|\w+(?:-\w+)+)[!?]?(?:\(.*\)|<.*>|=\S*)?", code, re.ASCII)
    if alone and not re.search(r"\.[a-z]{1,4}$", code):
        for part in re.finditer(r"[A-Za-z_][\w-]{2,}", alone[1]):
            is_distinct = "-" in part[0] or re.search(_COMPOUND, part[0]) is not None
            yield Mention("symbol", part[0].rstrip("-"), start + alone.start(1) + part.start(), firm=is_distinct)
    if address := re.fullmatch(rf"({_ADDRESS})(?:[:@][\w.-]+)?", code, re.ASCII):
        yield Mention("symbol", address[1], start, firm=True)
    if re.fullmatch(r"(?:[A-Z][a-z]+file|[A-Z]{6,})", code):
        yield Mention("path", code, start)
    if assignment := re.fullmatch(_ASSIGNMENT, code):
        yield Mention("setting", assignment[1], start + assignment.start(1), assignment[2].strip("\"'"), firm=True)
    yield from _tokens(code, start)


def _tokens(text: str, start: int) -> Iterator[Mention]:
    """What can be told by its shape alone."""
    if all(word.isalpha() and word[1:] == word[1:].lower() for word in text.rstrip(".").split()):
        return  # Plain words, which are spared compiling the patterns.
    for token in re.finditer(_PATH, text):
        path = token[0].rstrip(".")
        if not path.isalnum() and re.search(r"[\w*][/\\]|\.[A-Za-z]\w*$", path):
            yield Mention("path", path, start + token.start())
    for flag in re.finditer(_FLAG, text):
        yield Mention("flag", flag[0], start + flag.start())
    for route in re.finditer(_ROUTE, text):
        yield Mention("route", route[0], start + route.start())
    for word in re.finditer(_COMPOUND_IDENTIFIER, text):
        is_file_name = re.match(r"\.[a-z]{1,4}\b(?!\()", text[word.end() : word.end() + 6])
        if not is_file_name:
            yield Mention("symbol", word[0], start + word.start(), firm=word[0].isupper())


def _settings(text: str) -> Iterator[Mention]:
    if not re.search(r"[\d`_]", text):  # A plain sentence is spared compiling the patterns.
        return
    for stated in re.finditer(_STATED_VALUE, text):
        key = 1 if stated[1] else 2
        yield Mention("setting", stated[key], stated.start(key), (stated[3] or stated[4]).strip("\"'"), firm=True)
    for stated in re.finditer(_STATED_MEASURE, text):
        yield Mention("setting", stated[1], stated.start(), stated[2])


def _packages(text: str) -> Iterator[Mention]:
    """Any word but plain English could be a dependency, and so could capitalised words in a row: `Spring Boot`."""
    words = list(re.finditer(_PACKAGE, text))
    version_pattern = re.compile(_VERSION) if re.search(r"\d", text) else None
    for index, last in enumerate(words):
        version = version_pattern and version_pattern.match(text, last.end())
        is_plain = last[0].islower() and not version and not text.startswith("`", last.end())
        if is_plain and packages.is_ordinary_word(last[0]):
            continue
        name, at, pinned = last[0].rpartition("@")
        if at and name and re.fullmatch(r"\d+(?:\.\d+)*", pinned):
            yield Mention("version", name, last.start(), pinned)
            continue
        for first in reversed(words[max(index - _WORDS_IN_A_NAME + 1, 0) : index + 1]):
            said = text[first.start() : last.end()]
            if first is not last and not re.fullmatch(r"[A-Z][\w.]*(?: [A-Z][\w.]*)+", said):
                break
            is_code = text[first.start() - 1 : first.start()] == "`" == text[last.end() : last.end() + 1]
            yield Mention("dependency", said, first.start(), AS_CODE if is_code else "")
            if version:
                is_minimum = version[1] in (">=", "≥") or version[3]
                yield Mention("version", said, first.start(), version[2] + ("+" if is_minimum else ""))


def _blanked(pattern: str, text: str) -> str:
    """The text with spaces in place of each match, so that offsets stay as they are."""
    return re.sub(pattern, lambda match: " " * len(match[0]), text)
