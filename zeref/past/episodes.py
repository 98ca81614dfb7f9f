"""Cutting a conversation into episodes, and quoting the turns of each that decide something."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from zeref.past import cues, prose
from zeref.past.passages import AMENDMENT, CONVERSATION, QUOTE_BYTES, SYMBOL, Passage, Screen
from zeref.past.transcripts.records import Conversation, Turn
from zeref.text.analysis import terms

_LONGEST_EPISODE = 9000
_LONGEST_PAUSE = timedelta(hours=1)
_MOST_TOOL_CALLS = 6
"""After this much work by the agent, what the person says next begins an episode, unless it corrects the agent."""
_PASTED = 1500
"""A person's message that is longer than this is more likely a plan, a review or a log than their own words."""
_LEAST_WEIGHT = 1.5
_WORTH_QUOTING = 1.0
_LEAD_IN = 100
_GO_ON = re.compile(
    r"(?i)(?:y|yes|yeah|yep|ok|okay|sure|no|go|do|let'?s|please|commit|push|continue|option|\w)\b.{0,24}"
)
_PLEASANTRY = re.compile(r"(?:[A-Za-z',]+ ){0,3}[A-Za-z]+[.!]")


class Episode(NamedTuple):
    """A stretch of a conversation on one subject. A person's turn begins it, and the two sides alternate."""

    turns: list[Turn]

    @property
    def ref(self) -> str:
        """The same in every copy of the conversation, and as the episode grows. A formatter may change its spaces."""
        first = self.turns[0]
        return CONVERSATION + hashlib.sha256(" ".join([first.at, *first.text.split()]).encode()).hexdigest()[:12]

    @property
    def length(self) -> int:
        return sum(len(turn.text) + len(turn.edited) for turn in self.turns)


class _Said(NamedTuple):
    """One turn as sentences."""

    by_person: bool
    sentences: list[str]
    roles: cues.Roles
    is_talk: bool
    """Whether the agent only talked. Otherwise its words mostly report on its work."""
    is_answer: bool
    """Whether a person answers the agent with a statement, which is more than a yes or an order to go on."""

    @property
    def decides(self) -> float:
        return self.roles[cues.CORRECTION] + self.roles[cues.DEAD_END] + self.roles[cues.DECISION]


def episodes(conversation: Conversation) -> Iterator[Episode]:
    turns: list[Turn] = []
    for turn in _alternating(conversation.turns):
        if turns and turn.by_person and _begins_another(turns, turn):
            yield Episode(turns)
            turns = []
        if turns or turn.by_person:
            turns.append(turn)
    if turns:
        yield Episode(turns)


def passage_of(episode: Episode, conversation: Conversation, screen: Screen) -> Passage | None:
    """None if nothing is decided or explained."""
    said = _as_sentences(episode.turns)
    if _weight(said) < _LEAST_WEIGHT:
        return None
    screened = [turn._replace(text=screen(turn.text)) for turn in episode.turns]
    if screened != episode.turns:
        said = _as_sentences(screened)
    if (weight := _weight(said)) < _LEAST_WEIGHT or not (quote := _quote(said)):
        return None
    deciding = max(said, key=_promise)
    return Passage(
        ref=episode.ref,
        at=episode.turns[0].at[:19] + "Z",
        kind=_kind(quote, deciding),
        quote=quote,
        terms=" ".join(terms(quote)),
        weight=weight,
        promise=_promise(deciding),
        harness=conversation.harness,
        session=conversation.session,
    )


def names_in(passage: Passage) -> set[str]:
    """The paths and symbols that a passage mentions."""
    symbols = prose.symbols_mentioned(passage.quote)
    return prose.paths_mentioned(passage.quote) | {SYMBOL + symbol for symbol in symbols}


def _alternating(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Each side's messages in a row as one turn. Of a long run by the agent, the end is kept, where it concludes."""
    run: list[Turn] = []
    for turn in turns:
        turn = turn._replace(text=prose.own_words(turn.text) if turn.text else "")
        if turn.by_person and not turn.text:
            continue
        if run and turn.by_person != run[0].by_person:
            yield _merged(run)
            run = []
        run.append(turn)
    if run:
        yield _merged(run)


def _merged(run: list[Turn]) -> Turn:
    texts, room = [], prose.MAX_CHARACTERS // 2
    for turn in reversed(run):
        if turn.text and room > 0:
            texts.append(turn.text)
            room -= len(turn.text)
    edited = tuple(path for turn in run for path in turn.edited)
    return run[0]._replace(text="\n".join(reversed(texts)), edited=edited, calls=sum(turn.calls for turn in run))


def _begins_another(turns: list[Turn], turn: Turn) -> bool:
    length = sum(len(one.text) for one in turns)
    if length > 2 * _LONGEST_EPISODE:
        return True
    if datetime.fromisoformat(turn.at) - datetime.fromisoformat(turns[-1].at) > _LONGEST_PAUSE:
        return True
    has_worked = any(one.edited for one in turns) or sum(one.calls for one in turns) > _MOST_TOOL_CALLS
    is_long = length > _LONGEST_EPISODE and not cues.is_question(turns[-1].text)
    return (has_worked or is_long) and not cues.stated(prose.sentences(turn.text)[:2])[cues.CORRECTION]


def _as_sentences(turns: Iterable[Turn]) -> list[_Said]:
    said: list[_Said] = []
    for turn in turns:
        sentences = prose.sentences(turn.text)
        roles = cues.stated(sentences)
        roles[cues.CORRECTION] = cues.stated(sentences[:2])[cues.CORRECTION] if turn.by_person else 0
        if turn.by_person and len(turn.text) > _PASTED:
            for role in roles:
                roles[role] *= (_PASTED / len(turn.text)) ** 2 / 2
        is_reply = turn.by_person and bool(said) and len(turn.text) <= _PASTED and not roles[cues.CHATTER]
        is_answer = is_reply and _is_statement(sentences, said[-1])
        said.append(_Said(turn.by_person, sentences, roles, not turn.calls, is_answer))
    return said


def _is_statement(reply: list[str], before: _Said) -> bool:
    """One word is enough in answer to a question."""
    if any(map(cues.is_question, before.sentences[-2:])):
        return _stated_words(reply) > 0 and not _GO_ON.fullmatch(" ".join(reply))
    return _stated_words(reply) >= 10 and not any(map(cues.is_question, reply))


def _stated_words(sentences: list[str]) -> int:
    return sum(sentence.count(" ") + 1 for sentence in sentences if not cues.is_question(sentence))


def _weight(said: list[_Said]) -> float:
    """What the person lays down counts in full. The agent adds a little, however much it writes."""
    person = sum(min(turn.decides + turn.is_answer + turn.roles[cues.REASON] / 2, 5) for turn in said if turn.by_person)
    agent = [turn.roles for turn in said if not turn.by_person]
    sums_up = any(roles[cues.SUMMING_UP] for roles in agent)
    explains = max((roles[cues.REASON] + roles[cues.DEAD_END] + roles[cues.DECISION] for roles in agent), default=0)
    return min(person, 10) + sums_up + min(explains / 4, 1.5)


def _promise(turn: _Said) -> float:
    """A claim is made from one turn in which the person decides, at best with the reason."""
    roles = turn.roles
    lasting = roles[cues.DECISION] + roles[cues.DEAD_END]
    if not turn.by_person or _stated_words(turn.sentences) < 8 or lasting < 1:
        return 0
    support = min(roles[cues.CORRECTION], 2) + min(roles[cues.REASON], 2) / 2
    return min(lasting, 5) + support - roles[cues.DOUBT] - roles[cues.CHATTER]


def _kind(quote: str, deciding: _Said) -> str:
    """An amendment is put before an earlier decision, so the quote itself must say that it is one."""
    if cues.stated(prose.sentences(quote))[AMENDMENT] >= 2:
        return AMENDMENT
    strong = (role for role in (cues.DEAD_END, cues.CORRECTION) if deciding.roles[role] >= 2)
    return next(strong, cues.DECISION if deciding.roles[cues.DECISION] >= 1 else cues.REASON)


def _quote(said: list[_Said]) -> str:
    """The sentences that are worth most, as many as fit, in their order and under who said them."""
    worths = [(worth, t, s) for t in range(len(said)) for s, worth in enumerate(_worths(said, t))]
    kept: list[set[int]] = [set() for _ in said]
    room = QUOTE_BYTES
    for worth, t, s in sorted(worths, key=lambda item: (-item[0], -item[1], item[2])):
        size = len(said[t].sentences[s].encode()) + (3 if kept[t] else len("Person: \n"))
        if worth >= _WORTH_QUOTING and size <= room:
            kept[t].add(s)
            room -= size
    for turn, chosen in zip(said, kept, strict=True):
        # A lead-in says nothing without the code or the list that followed it.
        for s in sorted(chosen, reverse=True):
            if turn.sentences[s].endswith(":") and s + 1 not in chosen and len(turn.sentences[s]) < _LEAD_IN:
                chosen.remove(s)
    return "\n".join(
        f"{'Person' if turn.by_person else 'Agent'}: {prose.joined(turn.sentences, chosen)}"
        for turn, chosen in zip(said, kept, strict=True)
        if chosen
    )


def _worths(said: list[_Said], t: int) -> Iterator[float]:
    """What each sentence of one turn is worth to a later reader."""
    turn = said[t]
    before = said[t - 1] if t else None
    after = said[t + 1] if said[t + 1 :] else None
    for s, sentence in enumerate(turn.sentences):
        roles = cues.roles(cues.cues_in(sentence))
        own = min(roles[cues.DECISION] + roles[cues.DEAD_END] + roles[cues.REASON], 3) - 2 * roles[cues.CHATTER]
        if turn.by_person:
            yield max(own, 0) / 2 + _worth_of_persons(turn, before, s)
        else:
            yield own / 2 + _worth_of_agents(turn, before, after, s)


def _worth_of_persons(turn: _Said, before: _Said | None, s: int) -> float:
    if before is None and s < 2:
        return 4  # It says what the episode is about.
    if s >= 8:
        return 0
    if turn.decides >= 1:
        return 3
    return 2 if turn.is_answer and not cues.is_question(turn.sentences[s]) else 0


def _worth_of_agents(turn: _Said, before: _Said | None, after: _Said | None, s: int) -> float:
    if after and after.roles[cues.CORRECTION]:
        return 1 if s == len(turn.sentences) - 1 else -1  # It was turned down. Its end shows what the person answers.
    if cues.is_question(turn.sentences[s]):
        return 1 if after and after.is_answer and s == len(turn.sentences) - 1 else -1
    if cues.stated(turn.sentences[max(0, s - 7) : s + 1])[cues.SUMMING_UP]:
        return 2 if after and after.decides >= 2 else 3.5
    if _PLEASANTRY.fullmatch(turn.sentences[s]):
        return -1
    if cues.stated(turn.sentences[max(0, s - 2) : s + 1])[cues.FINDING]:
        return 1.5
    is_taken_up = after and after.is_answer and len(turn.sentences) <= 3
    restates = before and s < 3 and (before.decides >= 1 or before.is_answer)
    if restates or is_taken_up:
        return 1.25
    concludes = (
        turn.is_talk
        and not (after and (after.decides or after.is_answer))
        and before
        and (before.decides or before.is_answer)
    )
    return 1 if concludes else 0
