"""Tokens of families that have no rule: random-looking strings, judged by their prefix and the words around them."""

from collections.abc import Iterator
from itertools import pairwise

from zeref.guards.privacy.matching import Finding, Subject, matches, word_list, words, words_before
from zeref.guards.privacy.normalize import decoded
from zeref.guards.privacy.values import is_hex, is_masked, is_random, pieces

KIND = "random-looking token"
LONGEST = 600
"""A longer run is data, such as an image, unless a word beside it says otherwise."""
# Public by their form: host names, and the ids of age, libp2p, IPFS, Bitcoin, NATS and Twilio.
_PUBLIC = r"""(?x)^(?:[a-z0-9-]+(?:\.[a-z]+)*\.(?:com|net|io)\b | age1 | 12D3Koo | bafy | bc1
  | [ACNOUX][A-D][A-Z2-7]{54}\b | AC[0-9a-f]{32}\b)"""


def find_opaque(subject: Subject) -> Iterator[Finding]:
    text, done = subject.text, 0
    for start, end in subject.runs:
        run = text[start:end]
        if start < done or not (core := _random_part(run)) or is_masked(run) or _in_public_block(text, start):
            continue
        prefix = run[: run.find(core)]
        verdict = _told(text, start, end, prefix, weak=is_hex(core.replace("-", "")))
        if verdict is False or (not verdict and matches(_PUBLIC, text[start : end + 60])):
            continue
        first, last = _with_dotted_parts(text, start, end)
        if verdict or _speaks_for_itself(text, start, end, prefix, core) or _is_compound(text[first:last]):
            done = last
            yield Finding(KIND, first, last)


def _random_part(run: str) -> str | None:
    parts = pieces(run)
    longest = max(parts, key=len, default="")
    if len(longest) >= 16 and is_random(longest):
        return longest
    if len(longest) >= 12 and [len(part) for part in parts[-5:]] == [8, 4, 4, 4, 12] and is_hex("".join(parts[-5:])):
        return run.rstrip("=")[-36:]
    # Base64 is cut into short pieces by its own `+`, `/`, `-` and `_`.
    if len(longest) >= 7 and run not in (run.lower(), run.upper()) and is_random(run) and is_random(longest):
        return run
    return None


def _in_public_block(text: str, start: int) -> bool:
    """Whether this is the body of a certificate or a public key."""
    at = text.rfind("-----", max(0, start - 4000), start)
    header = text[max(0, at - 30) : max(0, at)].rpartition("-----")[2]
    return header.startswith("BEGIN") and "PRIVATE" not in header and " " not in text[at:start].replace("  ", "")


def _is_path(prefix: str) -> bool:
    """Whether the random part ends a path or a branch name, whose words say nothing about it."""
    return "/" in prefix and prefix.islower() and not prefix.endswith("token/") and not is_random(prefix)


def _told(text: str, start: int, end: int, prefix: str, weak: bool) -> bool | None:
    """True if the nearest word that says anything calls it a credential, False if it calls it harmless.

    Hex and UUIDs are `weak`: nearly all are commits and ids, so it takes more to call them credentials.
    """
    before = words_before(text, start, 16)
    # In "the key for the nightly job is …" the telling word is the subject, however far back it stands.
    heads = (word for word, link in pairwise(before) if link in ("for", "which", "that"))
    subject = [word for word in heads if word in word_list("telling") and before[-1] in ("is", "was")]
    before = subject[:1] + before[-6 if weak else -8 :]
    own = [] if _is_path(prefix) else words(prefix)
    located = weak and (_is_path(prefix) or before[-1:] in (["in"], ["at"], ["by"], ["of"]))
    context = [word for word in before if word not in ("is", "was", "are")] + own
    for place, word in reversed(list(enumerate(context))):
        distance = len(context) - len(own) - place
        if word in word_list("telling") and not located:
            return place == 0 or context[place - 1] not in word_list("qualifiers")
        if word in word_list("harmless") and distance <= (2 if own else 4):
            return False
        named = distance == 1 and context[place - 2 : place] != ["for", "the"]
        if word in word_list("things") and (named or (weak and not own)):
            return False
    after = words(text[end : end + 60].partition("\n")[0].partition(". ")[0])
    said = after[:5] if after[:1] == ["is"] else after[after.index("as") :][:5] if "as" in after else []
    if not word_list("telling").isdisjoint(said):
        return word_list("qualifiers").isdisjoint(said)
    return None


def _speaks_for_itself(text: str, start: int, end: int, prefix: str, core: str) -> bool:
    """Whether a run with no telling word near it is still more likely a token than anything else."""
    run, word = text[start:end], text[max(0, start - 200) : start + 1].split()[-1]
    if run.startswith("//") and text[end : end + 1] == "@":  # It stands where a URL has its login.
        return True
    if len(run) > LONGEST or "://" in word or run.startswith(("_Z", "0x", "//")) or _is_path(prefix) or decoded(run):
        return False
    if "/" in run and not is_random(run):
        return False
    if prefix.islower() and pieces(run)[0] in word_list("identifiers") and not is_random(prefix):
        return False
    labelled = 0 < len(prefix) <= 24 and prefix[-1] in "_-" and prefix[0].isalpha()
    if is_hex(core.replace("-", "")):  # `name-COMMIT` and `name-UUID` are everyday names.
        if any(len(part) >= 16 and not is_hex(part) and is_random(part) for part in pieces(run)) or len(core) > 128:
            return True
        return labelled and len(core) >= 32 and (prefix[-1] == "_" or (len(core) not in (36, 40) and len(prefix) <= 16))
    return len(run) >= 28 or (labelled and len(core) >= 20)


def _is_compound(token: str) -> bool:
    """Whether it is signed, as in `id.secret`: two random parts, and not two commits or digests."""
    parts = [
        part for part in token.replace(":", ".").split(".") if len(part) >= 14 and "/" not in part and is_random(part)
    ]
    return len(parts) >= 2 and (len(parts[0]) >= len(parts[-1]) == 32 or not all(map(str.islower, parts)))


def _with_dotted_parts(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened over the other parts of a token like `head.body.signature`."""
    head = matches(r"(?a)^(?:[.~][\w-]+)*", text[max(0, start - 100) : start][::-1])[0]
    tail = matches(r"(?a)^(?:[.:~|][\w-]{5,})*", text[end : end + 4 * LONGEST])[0]
    return start - head.end(), end + tail.end()
