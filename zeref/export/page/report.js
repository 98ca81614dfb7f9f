// The address holds the search, the filters and the chosen claim or file, and the page is drawn from it.
// Lists grow a page at a time, so the size of the memory costs little.
const PAGES = { timeline: 10, claims: 50 };
const FIELDS = { q: "#search", kind: "#kind", status: "#status", topic: "#topic" };
const COPIED_MS = 1500;
const SETTLED_MS = 150;
const wanted = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function fill(name, shown, entry, atLeast = 0) {
  const [list, more] = [$(`#${name} > ol`), $(`#${name} .more`)];
  const grow = (count) => {
    const start = list.children.length;
    list.append(...shown.slice(start, start + count).map((claim) => entry(claim)));
    more.hidden = list.children.length === shown.length;
    more.textContent = `Show more (${(shown.length - list.children.length).toLocaleString("en")} left)`;
    return list.children[start];
  };
  list.replaceChildren();
  grow(Math.max(PAGES[name], atLeast));
  more.onclick = () => {
    Object.assign(grow(PAGES[name]), { tabIndex: -1 }).focus();
    keepPlace();
  };
  $(`#${name} .empty`).hidden = shown.length > 0;
}

function showCards(shown) {
  const ids = new Set(shown.map((claim) => claim.id));
  for (const section of ["#conflicts", "#stale"]) {
    const cards = [...document.querySelectorAll(`${section} article`)];
    cards.forEach((card) => (card.hidden = !card.dataset.claims.split(" ").some((id) => ids.has(id))));
    $(`${section} .empty`).hidden = cards.some((card) => !card.hidden);
  }
}

function heading({ claim, file, q }) {
  if (claim) return `Claim ${claim}`;
  if (file) return `Claims that cite ${file}`;
  return q ? "Claims, best match first" : "Claims";
}

function render(place) {
  const asked = wanted();
  const { section, ...filters } = asked;
  for (const [name, field] of Object.entries(FIELDS)) {
    if ($(field).value !== (asked[name] ?? "")) $(field).value = asked[name] ?? "";
  }
  const shown = matching(filters);
  const decisions = new Set(shown.filter((claim) => claim.kind === "decision"));
  const opened = new Set(place?.opened ?? (asked.claim ? shown.map((claim) => claim.id) : []));
  showCards(shown);
  fill("timeline", claims.filter((claim) => decisions.has(claim)), briefEntry, place?.timeline);
  fill("claims", shown, (claim) => wholeEntry(claim, opened.has(claim.id)), place?.claims);
  draw(shown);
  $("#claims h2").textContent = heading(asked);
  $("#count").textContent = counted(shown.length, "claim");
  $("main").insertAdjacentElement(asked.claim || asked.file || asked.q ? "afterbegin" : "beforeend", $("#claims"));
  for (const tile of document.querySelectorAll("nav a")) {
    tile.href = address({ ...filters, claim: null, section: tile.dataset.section });
  }
}

// Each entry of the browser's history keeps how far the page was scrolled, and how much of it was unfolded.
function keepPlace() {
  const place = { scroll: scrollY, opened: [...document.querySelectorAll("details[open]")].map((one) => one.dataset.claim) };
  for (const name of Object.keys(PAGES)) place[name] = $(`#${name} > ol`).children.length;
  history.replaceState(place, "");
}

function arrive() {
  const [place, asked] = [history.state, wanted()];
  render(place);
  if (place) return scrollTo(0, place.scroll);
  const target = document.getElementById(asked.section ?? (asked.claim || asked.file ? "claims" : ""));
  if (target) {
    Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
    target.scrollIntoView();
  }
}

// A search is one step back, however many keys it took.
function ask(filters, { sameStep = false } = {}) {
  keepPlace();
  history[sameStep ? "replaceState" : "pushState"](null, "", address(filters));
  render();
  if (scrollY > $("main").offsetTop) $("main").scrollIntoView();
}

let isTyping = false;
$("#filters").oninput = (event) => {
  const values = Object.entries(FIELDS).map(([name, field]) => [name, $(field).value]);
  const isSearch = event.target === $("#search");
  ask({ ...Object.fromEntries(values), file: wanted().file }, { sameStep: isTyping && isSearch });
  isTyping = isSearch;
};
$("#search").onchange = () => (isTyping = false);
$("#filters").onsubmit = () => false;
$("#filters").onreset = (event) => {
  event.preventDefault();
  isTyping = false;
  ask({});
};

document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    $("#search").focus();
  }
};

let settling;
function keepPlaceSoon() {
  clearTimeout(settling);
  settling = setTimeout(keepPlace, SETTLED_MS);
}
addEventListener("scroll", keepPlaceSoon);
addEventListener("toggle", keepPlaceSoon, { capture: true });
addEventListener("beforeunload", keepPlace);
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  if (link.href === location.href) history.replaceState(null, "");
  else keepPlace();
});
addEventListener("popstate", () => {
  clearTimeout(settling);
  isTyping = false;
  arrive();
});

for (const button of document.querySelectorAll(".command button")) {
  let resetting;
  button.onclick = async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
    clearTimeout(resetting);
    resetting = setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
  };
}

history.scrollRestoration = "manual";
arrive();
