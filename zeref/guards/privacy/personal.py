"""Personal data. A number counts only with a valid checksum, a distinctive layout or a label. Names are not sought."""

from collections.abc import Iterator

from zeref.guards.privacy.matching import Finding, Match, Rule, Subject, word_list, words_before

# A number stands alone: it is no part of a name, a version, a decimal or a longer number.
_START = r"(?<![A-Za-z0-9_.+#-])"
_END = r"(?![A-Za-z0-9_]|[.,:-][0-9]|-[A-Za-z0-9]{4})"


def _digits(match: Match) -> str:
    return "".join(filter(str.isdigit, match[0]))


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


def _is_someones_home(match: Match) -> bool:
    return match["user"].lower() not in word_list("accounts")


def _is_card(match: Match) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(_digits(match))))
    luhn = sum(value // 10 + value % 10 for value in doubled) % 10 == 0
    return luhn and not _follows(match, "not cards", 3)


def _is_iban(match: Match) -> bool:
    iban = match[0].replace(" ", "")
    return len(iban) >= 15 and int("".join(str(int(symbol, 36)) for symbol in iban[4:] + iban[:4])) % 97 == 1


def _is_dni(match: Match) -> bool:
    number = str(max(0, "XYZ".find(match[0][0]))) + _digits(match)
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number) % 23] == match[0][-1]


def _is_cpf(match: Match) -> bool:
    digits = [int(digit) for digit in _digits(match)]
    return all(sum(d * (n + 1 - i) for i, d in enumerate(digits[:n])) * 10 % 11 % 10 == digits[n] for n in (9, 10))


def _is_resident_id(match: Match) -> bool:
    values = [10 if symbol in "Xx" else int(symbol) for symbol in match[0]]
    return sum(value * 2**place for place, value in enumerate(reversed(values))) % 11 == 1


def _is_phone(match: Match) -> bool:
    return 9 <= len(_digits(match)) <= 15


def _is_called(match: Match) -> bool:
    """A national number has no fixed layout, so it takes a word such as "phone" and must not be a date or an amount."""
    if match[0].isdigit() and match[0][0] != "0":  # A bare count or a timestamp, unless the word stands right before.
        before = [word for word in words_before(match.string, match.start(), 3) if word not in ("is", "number", "at")]
        return _is_phone(match) and not word_list("phones").isdisjoint(before[-1:])
    return _is_phone(match) and _follows(match, "phones", 7)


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


_STREETS = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Terrace|Way|Square|Close|Crescent"
    "|Gardens|Parkway|Pkwy|Highway|Circle|Row|Mews"
)
_NAME = r"\p{Lu}[\p{L}'-]{1,25}"
_RULES = (
    Rule(
        "email address",
        r"(?<![\p{Latin}0-9_.+%-])(?P<mailbox>[\p{Latin}0-9_][\p{Latin}0-9_.+%'-]{0,63}+)(?:@| ?[\[(]at[\])] ?)"
        r"(?P<domain>(?:[\p{Latin}0-9-]{1,63}+(?:\.| ?[\[(]dot[\])] ?)){1,6}(?:[a-z]{2,18}|[A-Z]{2,6}))"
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
        accept=_is_someones_home,
    ),
    Rule(
        "street address",
        rf"\b\d{{1,5}}[A-Za-z]? (?:[NSEW]\.? )?(?:(?:{_NAME}|\d+(?:st|nd|rd|th)) ){{1,3}}"
        rf"(?<!Google |One )(?:{_STREETS})\b"
        rf"(?:\.?,? (?:Apt|Suite|Unit|Flat)\.? \w{{1,5}})?"
        rf"(?:\.?, {_NAME}(?: {_NAME})?,? (?:[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?|[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}})\b)?",
        tuple(f" {street.lower()}" for street in _STREETS.split("|")),
        (b"0 Aa", b"0A Aa", b"0a Aa", b"0 A ", b"0 A."),
    ),
    Rule(
        "street address",
        rf"\b(?:(?:{_NAME}[ -]Stra(?:ß|ss)e|{_NAME}(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|allee|straat|gracht|gatan))"
        rf" \d{{1,4}}[a-z]?(?:, \d{{4,5}} {_NAME})?"
        rf"|\d{{1,4}},? (?i:rue|avenue|boulevard) (?:(?:de|du|des|la) |[dl]'){{0,2}}{_NAME}(?: {_NAME})?"
        rf"|(?:Calle|Avenida|Rua|Piazza|Viale) (?:(?:de|del|la|da|das|do) ){{0,2}}{_NAME}(?: {_NAME})?,? \d{{1,4}}"
        r"|P\.? ?O\.? Box \d{1,6})\b",
        (
            *("straß", "strass", "str. ", "weg ", "gasse ", "platz ", "allee ", "straat ", "gracht ", "gatan "),
            *(" rue ", "avenue ", "boulevard ", "calle ", "avenida ", "rua ", "piazza ", "viale ", " box "),
        ),
        (b"0",),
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
_LABELS = {
    "national id": "ssn|social security|passport|national id|national insurance|tax id|taxpayer|aadhaar|nhs"
    "|driver's licen|driving licen|social insurance|personnummer|steuer-id|pesel|bsn|cpf|sin|tfn|nir",
    "bank account": "bank account|account number|account no|routing number|sort code|iban",
}
_NUMBERS = (
    Rule(
        "card number",
        rf"{_START}(?:(?:[456][0-9]{{3}}|2[2-7][0-9]{{2}}|35[0-9]{{2}})([ -]?)[0-9]{{4}}\1[0-9]{{4}}\1[0-9]{{4}}"
        rf"|3[04678][0-9]{{2}}([ -]?)[0-9]{{6}}\2[0-9]{{4,5}}){_END}",
        shapes=(b"0" * 14, b"0000 0000", b"0000-0000-0000", b"0000-000000-"),
        accept=_is_card,
    ),
    Rule(
        "bank account",
        rf"{_START}[A-Z]{{2}}[0-9]{{2}}(?:[A-Z0-9]{{11,30}}|(?: [A-Z0-9]{{4}}){{2,7}}(?: [A-Z0-9]{{0,2}}[0-9])?){_END}",
        shapes=(b"AA00",),
        accept=_is_iban,
    ),
    Rule("national id", rf"{_START}(?!000|666|9)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}}{_END}", shapes=(b"000-00-0000",)),
    Rule(  # The United Kingdom's and Italy's.
        "national id",
        rf"{_START}(?:[A-CEGHJ-TW-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]|[A-Z]{{6}}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{{3}}[A-Z]){_END}",
        shapes=(b"AA000000A", b"AA 00 00 00 A", b"A00A00A000A"),
    ),
    Rule("national id", rf"{_START}[0-9XYZ][0-9]{{7}}-?[A-Z]{_END}", ("",), (b"0000000A", b"0000000-A"), _is_dni),
    Rule("national id", rf"{_START}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_END}", ("",), (b"000.000.000-00",), _is_cpf),
    Rule("national id", rf"{_START}\d{{6}}(?:19|20)\d\d[01]\d{{6}}[\dXx]{_END}", ("",), (b"0" * 17,), _is_resident_id),
    *(
        Rule(
            kind,
            rf"(?i:\b(?:{labels})(?:[cs]e)?\b(?: (?:number|no\.?|is|was|of))*)[ :#=]{{1,3}}"
            rf"(?P<value>[A-Z]{{0,5}}[0-9](?:[ .-]?[0-9]|[A-Z]){{5,20}}){_END}",
            tuple(f"{label} " if len(label) == 3 else label for label in labels.split("|")),
        )
        for kind, labels in _LABELS.items()
    ),
    Rule(
        "phone number",
        rf"{_START}(?!\+\d{{4,}}\.\d|\+\d{{1,3}}\.\d{{1,8}}{_END})"
        rf"\+[1-9](?:[ .-]?[0-9]| ?\([0-9]{{1,4}}\)){{6,14}}{_END}",
        shapes=(b"+0",),
        accept=_is_phone,
    ),
    Rule(
        "phone number",
        rf"{_START}(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{{3}}[ .-]|[2-9]\d\d([.-])\d{{3}}\1)\d{{4}}{_END}",
        shapes=(b"000-0000", b"000.0000", b"(000)"),
    ),
    Rule(
        "phone number",
        rf"{_START}(?<!\d )(?:0[1-9](?:[ .]\d\d){{4}}|07\d{{3}} \d{{6}}|0[1-9]\d{{1,2}}([ -])\d{{3,4}}\1\d{{4}}){_END}",
        shapes=(b"00 00 00 00", b"00.00.00.00.00", b"000 0000", b"-0000-0000"),
    ),
    Rule(
        "phone number",
        rf"{_START}(?!\d{{4}}-\d\d-\d\d|\d{{1,3}}(?: 000)+\b)(?:\(\d{{2,5}}\) ?)?\d(?:[ /-]?\d){{6,13}}{_END}",
        (
            "phon",
            "tel",
            "mobile",
            "cell",
            "call",
            "ring ",
            "dial",
            "fax",
            "sms",
            "whatsapp",
            "line",
            "reach",
            "contact",
        ),
        (b"000 000", b"000-000", b"00 00 00", b"0000000", b"00 0000", b"00-0000"),
        _is_called,
    ),
)


def find_personal(subject: Subject) -> Iterator[Finding]:
    yield from subject.find(_RULES)
    if subject.shape.count(b"0") >= 6:
        yield from subject.find(_NUMBERS)
