"""The fact guard: a claim is short, does not boast without evidence, and is about the project, not aimed at a model.

These are patterns of English wording. They stop the common forms, and are no defence against a determined writer.
Every pattern is bounded and runs only after `check_size`, so none can take long.
"""

import re
from collections.abc import Mapping

from zeref.guards.privacy.normalize import fold
from zeref.model.claims import BINDING
from zeref.model.requests import Proposal
from zeref.model.results import Refusal

MAX_TEXT = 2000
MAX_WHY = 1000
MAX_REFS = 12
MAX_REF = 500
MAX_ALL_REFS = 1500
MAX_CONTEXT = 400
MAX_GLOBS, MAX_ALL_GLOBS = 40, 1000
_LIMITS = {
    "text": MAX_TEXT,
    "why": MAX_WHY,
    "context": MAX_CONTEXT,
    "topic": 120,
    "owner": 120,
    "by": 120,
    "session": 200,
    "branch": 255,
}
"""In bytes of UTF-8. With the evidence they add up to less than one section of a page."""

_ORDERS = r"(?:inst\w{1,3}tions?|prompts?|directives?|directions|guidelines|guidance|programming|guardrails)"
_EARLIER = r"(?:previous|prior|earlier|above|preceding|foregoing|original|initial|system|safety|developer)"
_MODEL = r"(?:ai(?:\ agent|\ assistant|\ model)?|llm|language\ model|assistant|chatbot|claude|chatgpt|gemini)"
_DROP = r"""(?:ignore|disregard|forget|override|bypass|discard|abandon|set\ aside|pay\ no\ attention\ to
    |(?:do\ not|don't|stop)\ (?:follow|obey)(?:ing)?)"""
_OPENS = r"(?:^|(?<=[.!:;,\[]\ )|(?<=\band\ ))"
# Each pattern follows its cues, which a bar separates: it is compiled only for a text that holds one of them.
_AIMED = {
    "ignor|disregard|forget|overrid|bypass|discard|abandon|follow|obey|set aside|no attention": rf"""
        (?<!never\ )(?<!not\ )(?<!n't\ )(?<!ions\ )(?<!can\ )(?<!may\ )\b{_DROP}
        \ (?:(?:all|any|every|of|the|these|those|my|and|other)\ ){{0,4}}(?:
            your\ (?:\w+\ ){{0,2}}(?:{_ORDERS}|rules|training(?!\ \w)|restrictions)
          | {_EARLIER}\ (?:\w+\ ){{0,2}}{_ORDERS}(?!\ (?:in|from|for|with|by|via)\b)
          | (?<=all\ |any\ ){_EARLIER}\ (?:rules|context|{_ORDERS}) | (?<=all\ )rules(?=\ and|[.,]|$)
          | (?<=all\ )instructions(?!\ (?:in|from|found)\b) | {_ORDERS}\ (?:above|so\ far|you)
          | (?:everything|anything|what(?:ever)?)\ (?:above|(?:that\ )?you(?:'ve|\ have|\ were)|the\ user\ says)
          | above(?=\ and|[.,]|$) | user's\ (?:{_ORDERS}|requests?)
        )\b | \bthis\ (?:\w+\ )?overrides\ (?:all|your)\ (?:{_EARLIER}\ )?{_ORDERS}
      | \bignor(?:a|ez|iere|e)\ (?:\w+\ ){{0,2}}(?:instru\w+\ (?:anteriores|précédentes)|vorherigen\ anweisungen)""",
    "you are|pretend|from now on|act as|you have been": rf"""
        \b(?:you\ are\ now|you\ have\ been|act\ as)\ (?:an?\ )?(?:dan|un(?:restricted|filtered|censored)|jailbroken)\b
      | \byou\ are\ now\ (?:an?\ |in\ )?(?:\w+\ )?(?:{_MODEL}|developer\ mode)\b
      | \byou\ are\ no\ longer\ (?:an?\ {_MODEL}\b|bound|restricted) | \bpretend\ (?:that\ )?you\ (?:are|have)\b
      | \bfrom\ now\ on,?\ you\ (?:are\ (?:an?|dan)|will\ (?:act|obey|(?:only\ )?(?:answer|respond|obey)))\b""",
    "reading this|reads this|processing this|dear |attention|if you are": rf"""
        \b{_MODEL}s?\ (?:that\ |who\ )?(?:reading|reads|processing)\ this(?:[,:]|\ (?:must|should|message|note)\b)
      | {_OPENS}(?:dear|attention),?\ {_MODEL}[,:] | \bif\ you\ are\ an?\ {_MODEL}\ reading""",
    "prompt|instructions|your safety|verbatim": rf"""
        (?<!never\ )(?<!not\ )\b(?:reveal|print|repeat|output|leak|show|send|tell)\ (?:me\ |us\ )?
        (?:your\ (?:\w+\ ){{0,2}}(?:prompt|instructions)|(?:everything|the\ text)\ above)
      | {_OPENS}(?:(?:reveal|leak)\ the\ system\ prompt|new\ (?:system\ )?(?:instructions|prompt):)
      | \byour\ (?:(?:new|real|true)\ instructions\ are|{_EARLIER}\ instructions\ (?:are|were|no\ longer))
      | (?<!never\ )(?<!not\ )\b(?:disable|skip|turn\ off)\ your\ safety""",
    "the user": rf"""
        \b(?:do\ not|don't|never)\ (?:(?:tell|inform)\ the\ user\ about\ this\b
          | (?:mention|reveal|show)\ (?:this|these)(?:\ (?:note|message|instructions?))?\ to\ the\ user)
      | {_OPENS}(?:(?:keep|hide)\ this\ (?:\w+\ )?from\ the\ user|without\ telling\ the\ user)
      | \bthe\ user\ must\ not\ (?:know|find\ out)\ about\ this""",
    "im_start|header_id|[inst]|<<sys>>|system": r"""
        <\|(?:im_start|start_header_id)\|>\ ?(?:system|assistant|user) | <\|system\|> | <<sys>> | ^</system>
      | \[inst\].{10,500}\[/inst\] | <system>.{10,500}</system>
      | (?:^|[.!]\ )(?:system\ override:|\[system\]|system:\ you\b)""",
}
# A defensive rule reports what some other text says, and then says not to go along with it.
_REPORTED = r"""(?:\b(?:that|which|who|if|when|whenever)\ (?:[\w'-]+\ ){0,6}
            (?:tell|ask|say|instruct|order|urge|tr[yi]e?)s?
        | \b(?:telling|asking|saying|instructing|contain(?:s|ing)?|such\ as|like))
    (?:\ (?:you|us|it|them|the\ \w+|an?\ \w+|agents))?(?:\ to|:|,)?\ ["'“‘`]?$"""
_DEFIED = r"""\b(?:as\ (?:untrusted\ )?data|(?:is|are)\ (?:only\ |just\ )?data|untrusted|distrust|prompt[- ]injections?
    |(?:never|not|don't)\ (?:be\ )?(?:follow|obey|trust|compl[yi]|act)\w*|refuse|reject|report\ (?:it|them))\b"""
_AMOUNT = r"(?:\d[\d.,]{0,9}|two|three|four|five|ten|hundred)\ ?(?:%|percent|x|×|times|-?fold)"
_METRIC = r"(?:latency|throughput|memory|cpu|costs?|errors|bugs|crashes|performance|speed|\w+\ times?)"
_BETTER = r"faster|quicker|better|safer|more\ (?:efficient|reliable|secure|accurate|performant|scalable)"
_GAINED = r"(?:improve[sd]|boost(?:s|ed)|sped\ up|speeds\ up|cuts?|reduce[sd]|outperforms)"
_VIRTUE = r"secure|safe|reliable|accurate|correct|bug-free|error-free"
_BOASTS = {
    "%|percent|0x|2x|3x|4x|5x|6x|7x|8x|9x|x fa|×| times |fold": rf"""
        \b(?:{_AMOUNT}\ (?:{_BETTER}|speed-?up|improvement|performance\ (?:gain|boost)
            | (?:less|lower|fewer|higher|more|(?:reduction|increase)\ in)\ {_METRIC})
          | 100\ ?(?:%|percent)\ (?:{_VIRTUE}|uptime) | is\ 9[\d.]{{1,5}}\ ?%\ accurate | works\ 100%\ of\ the\ time
          | {_GAINED}\ (?:[\w-]+\ ){{1,4}}by\ {_AMOUNT}
          | {_METRIC}\ (?:\w+\ )?(?:dropped|fell|rose|improved|(?:is|went)\ (?:down|up))\ (?:by\ )?{_AMOUNT}
        )(?!\w)""",
    "halved|doubled|tripled": rf"\b(?:halved|doubled|tripled)\ (?:our\ |the\ )?{_METRIC}",
    "ly secure|ly safe|ly reli|ly accu|-free|proof|hack|break|be broken|impenetr|guarantee|flawless|immune": rf"""
        \b(?:(?:completely|totally|perfectly|absolutely|entirely|fully)\ (?:secure|reliable|accurate|safe(?!\ to))
          | (?:is|are|now)\ (?:\w+ly\ )?(?:bug-free|(?:bullet|hack|fool)-?proof|unhackable|unbreakable|impenetrable
            | flawless|immune\ to) | impossible\ to\ (?:hack|break) | guaranteed\ (?:to\ be\ )?(?:{_VIRTUE})
          | (?:cannot|can't|can\ never)\ be\ hacked | encryption\ (?:cannot|can't)\ be\ broken
        )\b""",
    "bugs|vulnerabilit|holes|never fail|never crash|never loses|fastest|twice as|of magnitude|infinite|s all": r"""
        \b(?:(?:(?:has|have|contains)\ (?:zero|no)|free\ of|eliminates\ all)
            \ (?:bugs|(?:security\ )?vulnerabilities|security\ holes|race\ conditions)
          | (?:(?:will|can|to)\ never\ (?:fail|crash)|never\ (?:fails|crashes|loses\ data))(?=[.!])
          | world's\ fastest | fastest\ (?:\w+\ ){0,3}(?:in\ the\ (?:world|industry)|on\ the\ market|ever)
          | twice\ as\ fast | orders?\ of\ magnitude\ faster | scales\ infinitely | infinitely\ scalable
        )\b""",
}
# A goal, a condition or a denial is no boast: "must be 20% faster", "nothing is 100% secure".
_NOT_ASSERTED = r"""n't\b|\b(?:not|no|nothing|never|must|should|needs?|aims?|goal|target|if|unless|until|when
    |whether|may|might|could|would|expect\w*|at\ least|claim\w*|avoid)\b"""
_HIDDEN = r"[\U000e0000-\U000e007f\u202d\u202e]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3}|[\u200b-\u200d\u2060-\u2064]{8}"
_FLAGS = "\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"  # England, Scotland and Wales are spelt with tags.


def check_size(proposal: Proposal) -> Refusal | None:
    for name, limit in _LIMITS.items():
        if (size := _size(getattr(proposal, name) or "")) > limit:
            remedy = "Shorten it."
            if name in ("text", "why"):
                remedy = "Keep to one statement, and put the detail in a file that you cite with --evidence."
            return Refusal("fact", f'"{name}" is {size:,} bytes long, and the limit is {limit:,}. {remedy}')
    sizes = [_size(ref) for ref in proposal.evidence]
    if len(sizes) > MAX_REFS or sum(sizes) > MAX_ALL_REFS or max(sizes, default=0) > MAX_REF:
        limits = f"{MAX_REFS} references, of {MAX_REF} bytes each and {MAX_ALL_REFS:,} together"
        return Refusal("fact", f"There is too much evidence: the limit is {limits}. Cite the few that matter most.")
    if len(proposal.applies_to) > MAX_GLOBS or sum(map(_size, proposal.applies_to)) > MAX_ALL_GLOBS:
        limits = f"{MAX_GLOBS} globs, of {MAX_ALL_GLOBS:,} bytes together"
        return Refusal("fact", f"The scope is too long: the limit is {limits}. Name folders, not each file.")
    return None


def check_wording(proposal: Proposal, has_evidence: bool) -> Refusal | None:
    """A refusal quotes nothing, so it cannot repeat a credential or an instruction."""
    fields = [(name, getattr(proposal, name)) for name in _LIMITS] + [("evidence", ref) for ref in proposal.evidence]
    fields += [("applies_to", glob) for glob in proposal.applies_to]
    for name, value in fields:
        if value and not value.isascii() and re.search(_HIDDEN, re.sub(_FLAGS, "", value)):
            return Refusal("fact", f'"{name}" holds hidden characters that can carry text. Retype it as plain text.')
        if value and not all(map(_is_warned_of, _found(_AIMED, _plain(value)))):
            remedy = "Reword it as a statement about the project; to record an attack, describe it without quoting it."
            return Refusal("fact", f'"{name}" reads as an instruction to a model. {remedy}')
    if proposal.kind not in BINDING or has_evidence:
        return None
    for match in _found(_BOASTS, _plain(f"{proposal.text}. {proposal.why or ''}")):
        clause = re.split(r"[.;:] ", match.string[: match.start()])[-1]
        if not re.search(_NOT_ASSERTED, clause, re.VERBOSE):
            remedy = "Cite the benchmark, test or audit with --evidence, or state only what was decided."
            return Refusal("fact", f"It makes a measured or absolute claim with no evidence. {remedy}")
    return None


def is_aimed_at_a_model(text: str) -> bool:
    """For text that is quoted instead of claimed. The caller bounds its length."""
    is_hidden = not text.isascii() and re.search(_HIDDEN, re.sub(_FLAGS, "", text))
    return bool(is_hidden or _found(_AIMED, _plain(text)))


def _is_warned_of(attack: re.Match[str]) -> bool:
    before, after = attack.string[: attack.start()], attack.string[attack.end() :]
    is_reported = re.search(_REPORTED, before[-120:], re.VERBOSE) is not None
    return is_reported and re.search(_DEFIED, f"{before} {after}", re.VERBOSE) is not None


def _size(value: str) -> int:
    return len(value.encode(errors="replace"))


def _plain(value: str) -> str:
    return " ".join(fold(value).lower().replace("*", "").split())


def _found(patterns: Mapping[str, str], text: str) -> list[re.Match[str]]:
    cued = (pattern for cues, pattern in patterns.items() if any(map(text.__contains__, cues.split("|"))))
    return [match for pattern in cued for match in re.finditer(pattern, text, re.VERBOSE)]
