"""Tokens of families that have no rule: random-looking strings, judged by their prefix and the words around them."""

from collections.abc import Iterator

from zeref.guards.privacy.disguises import decoded, long_runs
from zeref.guards.privacy.matching import Finding, Subject, word_list, words, words_before
from zeref.guards.privacy.values import is_hex, is_masked, is_random, pieces

KIND = "random-looking token"
LONGEST = 600
"""A longer run is data, such as an image, unless a word beside it says otherwise."""


def find_opaque(subject: Subject) -> Iterator[Finding]:
    text, done = subject.text, 0
    for start, end in long_runs(subject):
        run = text[start:end]
        if start < done or not (core := _core(run)) or is_masked(run):
            continue
        verdict = _told(text, start + run.find(core), end, weak=is_hex(core.replace("-", "")))
        if verdict or (verdict is None and _speaks_for_itself(text, start, run, core)):
            start, done = _with_dotted_parts(text, start, end)
            yield Finding(KIND, start, done)


def _core(run: str) -> str | None:
    """The random part of a run, if it has one."""
    parts = pieces(run)
    longest = max(parts, key=len, default="")
    if len(longest) >= 16 and is_random(longest):
        return longest
    if [len(part) for part in parts[-5:]] == [8, 4, 4, 4, 12] and is_hex("".join(parts[-5:])):
        return run.rstrip("=")[-36:]
    return run if len(longest) >= 7 and run != run.lower() and run != run.upper() and is_random(run) else None


def _told(text: str, start: int, end: int, weak: bool) -> bool | None:
    """True if the nearest word that says anything calls it a credential, False if it calls it harmless.

    Hex and UUIDs are `weak`: nearly all are commits and ids, so the word must stand closer.
    """
    before = words_before(text, start, 8)
    for distance, word in enumerate(reversed(before), 1):
        if word in word_list("telling") and not (weak and (distance > 6 or before[-1] in ("in", "at", "by", "of"))):
            return word_list("qualifiers").isdisjoint(before[-distance - 1 : -distance])
        if word in word_list("harmless") and distance <= 5:
            return False
    after = words(text[end : end + 40].partition("\n")[0])[:5]
    if after[:1] in (["is"], ["as"]) and not word_list("telling").isdisjoint(after):
        return word_list("qualifiers").isdisjoint(after)
    return None


def _speaks_for_itself(text: str, start: int, run: str, core: str) -> bool:
    """Whether a run with no telling word near it is still more likely a token than anything else."""
    prefix = run[: run.find(core)].lower()
    lead = text[max(0, start - 200) : start + 1].rsplit(maxsplit=1)[-1] + prefix
    in_path = "/" in lead[:-1] and not lead[:-1].endswith("=") and ("://" in lead or "/" in run)
    if len(run) > LONGEST or (in_path and not is_random(run)) or "://" in lead or decoded(run):
        return False
    if run.startswith(("_Z", "0x")) or pieces(run)[0] in word_list("identifiers"):
        return False
    labelled = 0 < len(prefix) <= 16 and prefix[-1] in "_-" and prefix[0].isalpha()
    if is_hex(core.replace("-", "")):
        return labelled and len(core) >= 32 and (prefix[-1] == "_" or len(core) not in (36, 40))
    return len(run) >= 30 or (labelled and len(core) >= 20)


def _with_dotted_parts(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened over the other parts of a token like `head.body.signature`."""
    while text[end : end + 1] in (".", ":", "~", "|") and (more := _width(text[end + 1 : end + LONGEST])) > 4:
        end += 1 + more
    reach = max(0, start - 100)
    while start > reach and text[start - 1] in ".~" and (more := _width(text[reach : start - 1][::-1])):
        start -= 1 + more
    return start, end


def _width(text: str) -> int:
    return len(text) - len(text.lstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
