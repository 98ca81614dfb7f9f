"""Personal data. A number counts only with a valid checksum, a distinctive layout or a label. Names are not sought."""

from collections.abc import Iterator
from functools import cache

from zeref.guards.privacy import cards, phones
from zeref.guards.privacy.matching import Finding, Match, Rule, Subject, digits_of, table, word_list, words_before
from zeref.guards.privacy.normalize import fold

# A number stands alone: it is no part of a name, a version, a decimal or a longer number.
_START = r"(?<![A-Za-z0-9_.+#-])"
_END = r"(?![A-Za-z0-9_]|[.,:-][0-9]|-[A-Za-z0-9]{4})"


def _follows(match: Match, name: str, within: int) -> bool:
    return not word_list(name).isdisjoint(words_before(match.string, match.start(), within))


def _is_mailbox(match: Match) -> bool:
    mailbox, domain = match["mailbox"].lower(), match["domain"].lower()
    if mailbox in word_list("nobody") or domain.rpartition(".")[2] in word_list("endings"):
        return False
    if mailbox in word_list("accounts") and ("example" in domain or domain.startswith(("host.", "domain."))):
        return False
    before = match.string[max(0, match.start() - 20) : match.start()]
    return not (before.endswith(("://", "}", "ssh ")) or domain.endswith(".gserviceaccount.com"))


def _is_iban(match: Match) -> bool:
    iban = match[0].replace(" ", "")
    return len(iban) >= 15 and int("".join(str(int(symbol, 36)) for symbol in iban[4:] + iban[:4])) % 97 == 1


def _is_dni(match: Match) -> bool:
    number = str(max(0, "XYZ".find(match[0][0]))) + digits_of(match[0])
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number) % 23] == match[0][-1]


def _is_cpf(match: Match) -> bool:
    digits = [int(digit) for digit in digits_of(match[0])]
    return all(sum(d * (n + 1 - i) for i, d in enumerate(digits[:n])) * 10 % 11 % 10 == digits[n] for n in (9, 10))


def _is_resident_id(match: Match) -> bool:
    values = [10 if symbol in "Xx" else int(symbol) for symbol in match[0]]
    return sum(value * 2**place for place, value in enumerate(reversed(values))) % 11 == 1


def _is_public(match: Match) -> bool:
    import ipaddress

    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return False
    if not address.is_global or address.is_multicast or match[0] in word_list("resolvers"):
        return False
    if address.version == 6:
        return True
    like_version = sum(part < 13 for part in address.packed) >= 3 or address.packed[1] == 0 or address.packed[3] == 0
    return _follows(match, "networks", 3) if like_version else not _follows(match, "versions", 2)


_NAME = r"\p{Lu}[\p{L}'-]{1,25}"
_LETTER = r"\p{Latin}\p{Cyrillic}0-9"
_RULES = (
    Rule(
        "email address",
        rf"(?<![{_LETTER}_.+%-])(?P<mailbox>[{_LETTER}_][{_LETTER}_.+%'-]{{0,63}}+)(?:@| ?[\[(]at[\])] ?)"
        rf"(?P<domain>(?:[{_LETTER}-]{{1,63}}+(?:\.| ?[\[(]dot[\])] ?)){{1,6}}(?:pф|[a-z]{{2,18}}|[A-Z]{{2,6}}))"
        r"(?![A-Za-z0-9(]|:[\w~/])",
        ("@", "[at]", "(at)"),
        (b".a", b".A", b"[aaa]", b"(aaa)"),
        _is_mailbox,
    ),
    Rule(
        "home folder",
        r"(?:(?<![\w.~}>)\]-])(?<!(?:GET|POST|PUT|route) )(?:/mnt/[a-z]|/c|/var|/export)?/(?:home|Users)/"
        r"|\b[A-Za-z]:[\\/]{1,2}(?i:users)[\\/]{1,2})"
        r"(?P<user>\w[\w.-]{0,40}(?: \p{Lu}\w{1,30}(?=\\))?)(?<!\.)(?<!\.(?:html|php|tsx?|jsx?|vue))(?![\w-]|\.\w)",
        ("/home/", "/users/", "\\users\\"),
        accept=lambda match: match["user"].lower() not in word_list("accounts"),
    ),
    Rule(  # Japanese and Chinese.
        "street address",
        r"\p{Han}{1,4}[都道府県省市]\p{Han}{1,16}(?:\d+丁目[\d番地号-]+|\d+-\d+-\d+|(?<=[路街道])\d+号)",
        tuple("都道府県省市"),
    ),
    Rule(
        "IP address",
        r"(?<![A-Za-z0-9_.])(?<![A-Za-z]-|[=~><]=)(?!10\.|127\.)"
        r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?!\w|\.[0-9]|/[12]?[0-9]\b|-[a-z])",
        shapes=(b"0.0.0.0", b"0.00.0.0", b"0.0.00.0", b".00.00.0", b"0.000.0", b".000.0"),
        accept=_is_public,
    ),
    Rule(
        "IP address",
        r"(?i)(?<![\w:])[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){2,7}(?<!:)(?![\w/]|:\w)",
        shapes=(b"0000:", b"0a00:", b"0a0a:", b"000a:", b"0A00:"),
        accept=_is_public,
    ),
)
_CHECKS = {"card": cards.is_card, "iban": _is_iban, "dni": _is_dni, "cpf": _is_cpf, "china": _is_resident_id}
_CHECKS |= {"abroad": phones.is_international, "home": phones.is_national}
# In these, `WORD` stands for the list of the same name in words.txt.
_STREET = rf"(?:(?:de|du|des|del|della|la|da|das|do) |[dl]'){{0,2}}{_NAME}(?: {_NAME})?"
_STREETS = {
    "street after": rf"(?<!(?i:step|phase|tier) )\b\d{{1,5}}[A-Za-z]? (?:[NSEW]\.? )?"
    rf"(?:(?:{_NAME}|\d+(?:st|nd|rd|th)) ){{1,3}}(?<!Google |One )WORD\b(?:\.?,? (?:Apt|Suite|Unit|Flat)\.? \w{{1,5}})?"
    rf"(?:\.?, {_NAME}(?: {_NAME})?,? (?:[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?|[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}})\b)?",
    "street ending": rf"\b{_NAME}(?: (?=Str|utca))?(?i:WORD) \d{{1,4}}[a-z]?(?:, \d{{4,5}} {_NAME})?\b",
    "street before": rf"\b(?!(?<![a-z,:] )Via)WORD (?:{_STREET},? (?:д\. ?)?|(?<=Box ))\d{{1,6}}\b",
    "street between": rf"\b\d{{1,4}},? (?i:WORD) {_STREET}",
}
_LABELLED = (
    r"(?i:(?<![a-z])WORD(?: (?:number|no\.?|is|was|of|on file))*)(?:[ :#=\"]{1,4}|(?<![ -~])[号码番]*[是は为는:]? ?)"
    rf"(?P<value>(?=[A-Z]{{0,5}}\d)\w(?:[ .-]?\d|[A-Z]|-K|\(\w\)|, account (?=\d)){{5,22}}){_END}"
)


def find_personal(subject: Subject) -> Iterator[Finding]:
    yield from subject.find(_RULES)
    if digits := subject.shape.count(b"0"):
        yield from subject.find(_street_rules() + (_number_rules() if digits >= 4 else ()))


@cache
def _street_rules() -> tuple[Rule, ...]:
    after, other = (b"0 A", b"0A A", b"0a A"), (b" 0", b".0", b"0 a", b"0 A", b"0, ")
    return tuple(_worded("street address", *row, after if "after" in row[0] else other) for row in _STREETS.items())


@cache
def _number_rules() -> tuple[Rule, ...]:
    laid_out = (
        Rule(kind, f"(?a){_START}(?:{pattern}){_END}", ("",), tuple(shapes.encode().split(b"|")), _CHECKS.get(check))
        for kind, check, shapes, pattern in table("numbers.txt")
    )
    kinds = ("national id", "bank account", "phone number")
    return (*(_worded(kind, kind, _LABELLED, (b"000", b"0-00-0", b"A00")) for kind in kinds), *laid_out)


def _worded(kind: str, name: str, pattern: str, shapes: tuple[bytes, ...]) -> Rule:
    listed = sorted(fold(word).replace("_", " ") for word in word_list(name))
    # A short word is part of many others, so its cue has the space or the sign that sets it apart.
    forms = (" {}",) if name == "street after" else ("{} ", "{}:", "{}=", '{}"')
    cues = (form.format(word) for word in listed for form in (forms if word.isascii() and len(word) < 5 else ["{}"]))
    choice = "|".join(listed).replace(".", r"\.")
    return Rule(kind, pattern.replace("WORD", f"(?:{choice})"), tuple(map(str.lower, cues)), shapes)
