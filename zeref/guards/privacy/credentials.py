"""Credentials: known token shapes, private keys, and values that their setting or sentence gives away."""

from collections.abc import Iterator
from functools import cache

from zeref.guards.privacy.matching import Finding, Match, Rule, Subject, table, word_list, words_before
from zeref.guards.privacy.unknown_tokens import find_opaque
from zeref.guards.privacy.values import is_literal, is_masked, is_password_like, is_random, is_strong_password

# A quoted string, or a word without the punctuation that follows it.
_VALUE = r"""(?:\\?(?P<quote>["'`])(?P<value>[^\s"'`](?:(?!\\?(?P=quote)).){2,200}+)\\?(?P=quote)
  | ["'`]?(?P<value>(?!=)(?:(?!&\w+=|</|\\[n"]|["'`,;])[!-~]){3,2000})(?<![.):?\]}]))"""
_ASSIGNED = r"""(?:\\?["'`]|\*\*)?\]?[ \t]*
    (?:(?::\ ?str(?:ing)?\ )?(?::=|=>|=|:(?!:)) | (?<=<[\w-]{1,40})>)(?:\*\*\ )?[ \t]*"""
# "Password" in other languages. The Russian word is spelt as `fold` leaves it.
_FOREIGN = ("kennwort", "contraseña", "mot de passe", "senha", "wachtwoord", "пapoль", "パスワード", "密码", "비밀번호")
_PASSWORD = "|".join((r"pass(?:wor[dt]|wd|phrase|code)", *_FOREIGN)).replace(" ", r"\ ")
_ENDINGS = ("ed", "ing", "ly", "ble", "ive", "al", "ry", "ent", "ant", "ous", "less", "ic", "ate", "ion", "ten", "ete")


def _is_set_password(match: Match) -> bool:
    value = match["value"]
    if is_password_like(value):
        return True
    if len(value) < 4 or not value.isascii() or not is_literal(value) or "pass" in value.lower():
        return False
    if value.isdigit() or match["quote"] in ("'", '"'):
        return " " not in value or "phrase" in match[0].lower() or (value.islower() and value.count(" ") >= 3)
    # A bare word is a value after `NAME=`; after a colon or a spaced sign it is prose, a type or a variable.
    camel_case = value.isalpha() and value[0].islower() and not value.islower()
    return f"={value}" in match[0] and "_" not in value and value[0].isalnum() and not camel_case


def _is_stated_password(match: Match) -> bool:
    value = match["value"]
    if is_password_like(value):
        return True
    sql = match[0] in ("PASSWORD", "IDENTIFIED BY")
    if not (match["verb"] or sql) or not value.isascii() or not is_literal(value):
        return False
    if match["quote"] in ("'", '"') or (value.isdigit() and len(value) >= 6):
        return True
    # A plain word counts only where it ends the sentence, and does not read as a description.
    last = match.string[match.end("value") : match.end("value") + 2].strip() in ("", ".")
    plain = value.isalpha() and value.islower() and len(value) >= 8
    return last and match["verb"] == "is" and (plain or value.count("-") >= 3) and not value.endswith(_ENDINGS)


def _is_secret(match: Match) -> bool:
    qualified = not word_list("qualifiers").isdisjoint(words_before(match.string, match.start(), 1))
    value = match["value"]
    return not qualified and len(value) >= 8 and " " not in value and is_password_like(value)


def _is_login(match: Match) -> bool:
    return is_literal(match["value"]) and match["value"] != match["user"]


# One line of a key: base64, its short last line, or a header such as `Proc-Type: 4,ENCRYPTED`.
_KEY_LINE = r"""(?:\s|\\[nr]|["'>\#+,]){0,40}+
    (?:[A-Za-z0-9+/=]{16,}+ | [A-Za-z0-9+/=]++(?=\s*+(?:\\n|-----|=)) | [A-Z][\w-]+:\ .*+)"""
_RULES = (
    Rule(
        "private key",
        rf"""(?x)-{{0,5}}\ ?BEGIN\ [A-Z0-9\ ]{{0,30}}PRIVATE\ KEY[A-Z\ ]{{0,7}}-++(?:{_KEY_LINE})++
            (?:(?:\s|\\n)*+-+\ ?END\ [A-Z0-9\ ]+-+)?""",
        ("private key",),
        (b"AAAAA AAA",),
        by_line=False,
    ),
    Rule(
        "password",
        rf"(?ix)(?:{_PASSWORD}|(?<![a-z])(?:pwd|pw)|(?<=[_.-])pass|(?<![\w ])pass)\d?{_ASSIGNED}{_VALUE}",
        ("pass", "pw", *_FOREIGN),
        (b"=", b":", b">"),
        _is_set_password,
    ),
    Rule(
        "password",
        rf"""(?ix)(?:{_PASSWORD}|\b(?:pw|pwd)\b|identified\ by)(?=
            (?:(?:\ (?:for|of|on|to\ the|in|für|de|pour|para)(?:\ [^\s,;]{{1,40}}(?<!\.)){{1,5}}?)?
                (?:\ (?:(?:has\ been|was|is)\ )?(?:(?:re)?set\ |changed\ |rotated\ )?
                (?P<verb>is|was|to|ist|lautet|est?|é)(?:\ now|\ still|\ just)?:?\ |:\ |\ [-—=]\ )
              | \ ?(?P<verb>は|是|为|는)\ ? | \ \(?)
            {_VALUE})""",
        ("passw", "passphrase", "passcode", "pw ", "pwd ", "identified by", *_FOREIGN),
        accept=_is_stated_password,
    ),
    Rule(
        "password",
        rf"""(?ix)(?<![^\s"'`(])(?=[^\s"'`,;]{{0,64}}\d)(?P<value>[^\s"'`,;()]{{8,64}})(?<![.:?])(?![^\s"'`,;).])
            (?:(?<=(?:{_PASSWORD})s?\b.{{1,120}})|(?=.{{1,30}}(?:{_PASSWORD})))""",
        ("passw", "passphrase", *_FOREIGN),
        (b"a0", b"A0", b"0a", b"0A"),
        lambda match: is_strong_password(match["value"]),
    ),
    Rule(
        "secret",
        rf"""(?ix)(?:secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption|master|auth
            |license|app|client)[_\ -]?key(?:_base)?)(?:{_ASSIGNED}|\ (?:is|was)\ ){_VALUE}""",
        ("secret", "token", "key", "credential"),
        (b"=", b":", b">", b"a0", b"A0", b"0a", b"0A"),
        _is_secret,
    ),
    Rule(
        "password in a URL",
        r"://(?P<user>[^\s:/@]{0,100}+):(?!\d+[/?])(?P<value>[^\s\"'`]{3,200}?)@(?=[\w\[$<{][^\s@/]*+(?:[/\s]|$))",
        ("://",),
        (b"@",),
        _is_login,
    ),
    Rule(
        "password in a command",
        r"""(?x)(?:\b(?:curl|wget)\b.{0,200}?\ (?:-u|--user)[\ =]?["']?(?P<user>[^\s:]{1,80}):
          | \b(?:mysql\w*|mariadb)\b.{0,200}?\ -p["']? | \b(?:sshpass|(?:docker|az)\ login\b.{0,200}?)\ -p\ ?["']?
          | \bredis-cli\b.{0,200}?\ -a\ ["']?)(?P<value>[^\s"'`]{4,200})(?<![.,)])""",
        ("curl ", "wget ", "mysql", "mariadb", "sshpass", " login ", "redis-cli"),
        (b" -a", b" --aaaa"),
        accept=_is_login,
    ),
    Rule(
        "login",
        r"(?i)\b(?:log ?in|sign in|credentials|creds)\b[^\n/]{0,40}?"
        r"(?P<user>[\w.@-]++)(?: / |[/:])(?P<value>[^\s\"'`/]{6,80})(?<![.,)])",
        ("login", "log in", "sign in", "cred"),
        (b"/", b"a:a", b"a:A", b"a:0"),
        lambda match: is_password_like(match["value"]) and "." not in match["value"] and not match["value"].islower(),
    ),
    Rule(
        "authorization header",
        r"(?i)(?:\bbearer|authorization[\"']?[:=] ?[\"']?(?:basic|token|apikey)) +(?P<value>[\w+/=.~-]{8,})(?<!\.)",
        ("bearer ", "authorization"),
        (b"a0", b"A0", b"aA"),
        lambda match: is_password_like(value := match["value"]) or (is_random(value) and not is_masked(value)),
    ),
)


def find_credentials(subject: Subject) -> Iterator[Finding]:
    """The most specific findings come first, so that they name the kind where several overlap."""
    yield from subject.find((known_tokens() if subject.runs else ()) + _RULES)
    yield from find_opaque(subject)


@cache
def known_tokens() -> tuple[Rule, ...]:
    return tuple(
        Rule(kind, rf"(?a)(?<![A-Za-z0-9](?<!\\[nt]))(?:{pattern})", tuple(cues.split()), accept=_is_filled_in)
        for kind, cues, pattern in table("tokens.txt")
    )


def _is_filled_in(match: Match) -> bool:
    return not match[0].lower().endswith(("x" * 12, "0" * 12, "_here", "-here"))
