// Which claims an address asks for. A search ranks them; otherwise the newest come first.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const spaced = (text) => ` ${text.split(/[^\p{L}\p{N}]+/u).filter(Boolean).join(" ")} `;
const WORTH = { id: 100, word: 8, startOfWord: 4, partOfWord: 2, wordElsewhere: 1, phrase: 6 };
const WORTH_OF_STATUS = { current: 3, pending: 2 };

function searchable(claim) {
  if (!claim.searchable) {
    const files = [...(claim.applies_to ?? []), ...claim.evidence.map((item) => item.ref)];
    const history = claim.history ?? [];
    const people = [claim.by, claim.owner, claim.rule?.approved_by, ...history.map((one) => one.by)];
    const reasons = [claim.why, ...history.filter((one) => one.decides).map((one) => one.reason)];
    const details = [claim.id, claim.context, claim.topic, claim.rule?.checks];
    const rest = folded([...details, ...reasons, ...people, ...files].join(" "));
    const text = folded(claim.text);
    claim.searchable = { all: `${text} ${rest}`, text, words: spaced(text), otherWords: spaced(rest) };
  }
  return claim.searchable;
}

function worth(claim, word) {
  const { text, words, otherWords } = searchable(claim);
  const whole = spaced(word);
  if (word.length >= 6 && claim.id.startsWith(word)) return WORTH.id;
  if (words.includes(whole)) return WORTH.word;
  if (words.includes(whole.trimEnd())) return WORTH.startOfWord;
  if (text.includes(word)) return WORTH.partOfWord;
  return otherWords.includes(whole) ? WORTH.wordElsewhere : 0;
}

// Of two that match alike, the shorter is more about the search.
function score(claim, words) {
  const { words: own } = searchable(claim);
  const phrase = words.length > 1 && own.includes(spaced(words.join(" "))) ? WORTH.phrase : 0;
  const matched = words.reduce((sum, word) => sum + worth(claim, word), 0);
  return matched + phrase + (WORTH_OF_STATUS[claim.status] ?? 0) + 1 / own.length;
}

function matching({ q = "", kind, status, topic, file, claim: id }) {
  const words = folded(q).split(/\s+/).filter(Boolean);
  const found = claims.filter(
    (claim) =>
      (!id || claim.id.startsWith(id)) &&
      (!kind || claim.kind === kind) &&
      (!topic || claim.topic === topic) &&
      (!status || claim.status === status || claim[status] === true) &&
      (!file || claim.evidence.some((item) => item.target === file)) &&
      words.every((word) => searchable(claim).all.includes(word)),
  );
  const scores = new Map(words.length ? found.map((claim) => [claim, score(claim, words)]) : []);
  return words.length ? found.sort((a, b) => scores.get(b) - scores.get(a)) : found;
}
