// Stored text only ever becomes a text node. Lists grow a page at a time, so the size of the memory costs little.
const $ = (selector) => document.querySelector(selector);
const claims = JSON.parse($("#data").textContent);
const byId = new Map(claims.map((claim) => [claim.id, claim]));
const [PICTURE_FILES, PICTURE_CLAIMS_PER_FILE, ROW] = [8, 3, 28];
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter(Boolean));
  return element;
}

function searchButton(label, words) {
  const button = Object.assign(make("button", "link", label), { type: "button", title: label });
  button.onclick = () => {
    clear(words);
    $("#claims").tabIndex = -1;
    $("#claims").focus();
  };
  return button;
}

function entry(claim, whole) {
  const successor = byId.get(claim.superseded_by);
  const tags = [claim.status !== "current" && claim.status, claim.disputed && "disputed", claim.stale && "stale"];
  const facts = whole ? [claim.kind, claim.severity, claim.topic, claim.grade, claim.day] : [claim.day];
  const meta = make("p", "meta", ...facts.map((fact) => fact && make("span", "", fact)), make("code", "", claim.id));
  meta.append(...tags.filter(Boolean).map((tag) => make("span", `tag ${tag}`, tag)));
  if (whole) meta.append(...claim.evidence.map((item) => make("code", item.state, item.ref)));
  const text = Object.assign(make("p", "text", claim.text), { dir: "auto" });
  return make(
    "li",
    ["superseded", "retracted"].includes(claim.status) ? "ended" : "",
    ...(whole ? [text, claim.why && make("p", "why", `Why: ${claim.why}`), meta] : [meta, text]),
    successor && searchButton(`Replaced by: ${successor.text}`, successor.id),
  );
}

function fill(section, shown, page, whole) {
  const [list, more] = [$(`${section} ol`), $(`${section} .more`)];
  const grow = () => {
    const start = list.children.length;
    list.append(...shown.slice(start, start + page).map((claim) => entry(claim, whole)));
    more.hidden = list.children.length === shown.length;
    more.textContent = `Show more (${(shown.length - list.children.length).toLocaleString("en")} left)`;
    return list.children[start];
  };
  list.replaceChildren();
  grow();
  more.onclick = () => Object.assign(grow(), { tabIndex: -1 }).focus();
  $(`${section} .empty`).hidden = shown.length > 0;
}

function draw(shown) {
  const citing = new Map();
  for (const claim of shown.filter((one) => ["current", "pending"].includes(one.status))) {
    for (const { target } of claim.evidence.filter((item) => !item.ref.startsWith("claim:"))) {
      citing.set(target, (citing.get(target) ?? new Set()).add(claim));
    }
  }
  const weight = (claim) => (claim.stale ? 1000 : claim.kind === "note" ? 0.1 : 1);
  const ranked = [...citing].map(([file, own]) => [file, [...own].reduce((sum, claim) => sum + weight(claim), 0)]);
  const files = ranked.sort((a, b) => b[1] - a[1]).slice(0, PICTURE_FILES).map(([file]) => file);
  const best = (file) => [...citing.get(file)].sort((a, b) => weight(b) - weight(a)).slice(0, PICTURE_CLAIMS_PER_FILE);
  const drawn = [...new Set(files.flatMap(best))];
  const height = Math.max(drawn.length, files.length * 1.2) * ROW;
  const svg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };
  const lines = svg("svg", { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  lines.style.height = `${height}px`;
  drawn.forEach((claim, row) => {
    for (const item of claim.evidence.filter((one) => files.includes(one.target))) {
      const [from, to] = [(row + 0.5) / drawn.length, (files.indexOf(item.target) + 0.5) / files.length].map((y) => y * height);
      lines.append(svg("path", { d: `M0 ${from} C50 ${from} 50 ${to} 100 ${to}`, class: item.state }));
    }
  });
  const short = (file) => (file.length > 24 && !file.includes("://") ? file.split("/").pop() : file);
  const left = make("div", "", ...drawn.map((claim) => searchButton(claim.text, claim.id)));
  const right = make("div", "", ...files.map((file) => Object.assign(searchButton(short(file), file), { title: file })));
  $("#picture .card").replaceChildren(make("div", "group", left, lines, right));
  $("#picture .card").hidden = !files.length;
  const all = new Set([...citing.values()].flatMap((own) => [...own])).size;
  $("#picture .note").textContent = files.length
    ? `${drawn.length} of ${counted(all, "claim")}, on ${files.length} of ${counted(citing.size, "source")}. ` +
      `A dashed line is evidence that has changed.${drawn.length < all ? " Search to see others." : ""}`
    : "No claim here cites a file.";
}

function update() {
  const words = folded($("#search").value).split(/\s+/).filter(Boolean);
  const [kind, status, topic] = ["#kind", "#status", "#topic"].map((name) => $(name).value);
  const said = (claim) =>
    (claim.said ??= folded([claim.id, claim.text, claim.why, claim.topic, ...claim.evidence.map((item) => item.ref)].join(" ")));
  const shown = claims.filter(
    (claim) =>
      (!kind || claim.kind === kind) &&
      (!topic || claim.topic === topic) &&
      (!status || claim.status === status || claim[status]) &&
      words.every((word) => said(claim).includes(word)),
  );
  const ids = new Set(shown.map((claim) => claim.id));
  for (const section of ["#conflicts", "#stale"]) {
    const cards = [...document.querySelectorAll(`${section} article`)];
    cards.forEach((card) => (card.hidden = !card.dataset.claims.split(" ").some((id) => ids.has(id))));
    $(`${section} .empty`).hidden = cards.some((card) => !card.hidden);
  }
  fill("#timeline", shown.filter((claim) => claim.kind === "decision"), 10, false);
  fill("#claims", shown, 50, true);
  draw(shown);
  $("#count").textContent = counted(shown.length, "claim");
}

function clear(words = "") {
  for (const select of document.querySelectorAll("select")) select.value = "";
  $("#search").value = words;
  update();
}

$("#filters").oninput = update;
$("#filters").onsubmit = () => false;
$("#filters").onreset = () => clear();
document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    $("#search").focus();
  }
};
for (const button of document.querySelectorAll(".command button")) {
  button.onclick = async () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    const copied = await navigator.clipboard?.writeText(button.previousElementSibling.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
  };
}
update();
