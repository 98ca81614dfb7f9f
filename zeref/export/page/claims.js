// The claims, and how one is shown. Stored text only ever becomes a text node.
const $ = (selector) => document.querySelector(selector);
const claims = JSON.parse($("#data").textContent);
const byId = new Map(claims.map((claim) => [claim.id, claim]));
const replacedBy = Map.groupBy(claims, (claim) => claim.superseded_by);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const address = (asked) => `#${new URLSearchParams(Object.entries(asked).filter(([, value]) => value))}`;
const hasEnded = (claim) => ["superseded", "retracted"].includes(claim.status);

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter(Boolean));
  return element;
}

function link(label, asked, className = "") {
  return Object.assign(make("a", className, label), { href: address(asked) });
}

function claimLink(id) {
  return byId.has(id) ? link(byId.get(id).text, { claim: id }) : `${id}, which is not here`;
}

function line(label, ...content) {
  return make("p", "fact", make("b", "", label), " ", ...content);
}

function listed(label, parts) {
  return parts.length > 0 && line(label, ...parts.flatMap((part, index) => [index > 0 && "; ", part]));
}

function meta(claim, facts) {
  const tags = [claim.status !== "current" && claim.status, claim.disputed && "disputed", claim.stale && "stale"];
  return make(
    "p",
    "meta",
    ...[...facts, claim.day, claim.by && `by ${claim.by}`].map((fact) => fact && make("span", "", fact)),
    link(make("code", "", claim.id), { claim: claim.id }),
    ...tags.map((tag) => tag && make("span", `tag ${tag}`, tag)),
  );
}

function statement(claim) {
  return Object.assign(make("p", "text", claim.text), { dir: "auto" });
}

function evidenceLink(item) {
  const cited = item.claim ? claimLink(item.claim) : link(make("code", "", item.ref), { file: item.target });
  const isStale = ["changed", "missing"].includes(item.state);
  return make("span", "", cited, isStale && make("span", item.state, ` (${item.state})`));
}

function succession(claim) {
  const replaced = replacedBy.get(claim.id) ?? [];
  return [
    claim.superseded_by && line("Replaced by", claimLink(claim.superseded_by)),
    listed("Replaces", replaced.map((old) => claimLink(old.id))),
  ];
}

function told({ what, by, day, reason }) {
  return `${what}${by ? ` by ${by}` : ""} on ${day}${reason ? `: ${reason}` : ""}`;
}

function lastDecision(claim) {
  const decision = claim.history?.findLast((happening) => happening.decides);
  return decision && make("p", "fact decided", told(decision));
}

function historyOf(claim, open) {
  const happenings = [{ what: "Recorded", by: claim.by, day: claim.day }, ...claim.history];
  const steps = happenings.map((one) => make("li", "", told(one), listed("With", (one.others ?? []).map(claimLink))));
  const details = make("details", "", make("summary", "", `History (${steps.length})`), make("ol", "", ...steps));
  details.dataset.claim = claim.id;
  return Object.assign(details, { open });
}

function briefEntry(claim) {
  return make("li", hasEnded(claim) ? "ended" : "", meta(claim, []), statement(claim), ...succession(claim));
}

function wholeEntry(claim, withHistory) {
  const { rule } = claim;
  return make(
    "li",
    hasEnded(claim) ? "ended" : "",
    claim.context && make("p", "note", claim.context),
    statement(claim),
    claim.why && make("p", "why", `Why: ${claim.why}`),
    meta(claim, [claim.kind, claim.severity, claim.topic, claim.grade]),
    listed("Stale", claim.stale_reasons ?? []),
    claim.owner && line("Owner", claim.owner),
    claim.expires && line("Expires", claim.expires.slice(0, 10)),
    listed("Applies to", (claim.applies_to ?? []).map((glob) => make("code", "", glob))),
    rule && line(rule.approved_by ? `Rule, approved by ${rule.approved_by}` : "Proposed rule", make("code", "", rule.checks)),
    listed("Evidence", claim.evidence.map(evidenceLink)),
    ...succession(claim),
    lastDecision(claim),
    claim.history && historyOf(claim, withHistory),
  );
}
