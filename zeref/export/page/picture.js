// Claims on the left, the files that they cite on the right, and a line for each citation.
const [PICTURE_FILES, PICTURE_CLAIMS_PER_FILE, LONGEST_WHOLE_PATH] = [8, 3, 24];
const citedFiles = [...new Set(claims.flatMap((claim) => claim.evidence.map((item) => item.target)))];

// As little of a long path's end as tells it from every other cited file.
function shortName(file) {
  if (file.length <= LONGEST_WHOLE_PATH || file.includes("://")) return file;
  const parts = file.split("/");
  for (let start = parts.length - 1; start > 0; start--) {
    const end = `/${parts.slice(start).join("/")}`;
    if (!citedFiles.some((other) => other !== file && `/${other}`.endsWith(end))) return `…${end}`;
  }
  return file;
}

function fileLink(file) {
  const element = link("", { file });
  element.append(...shortName(file).split(/(?<=\/)/).flatMap((part) => [part, make("wbr", "")]));
  return element;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

function citations(drawn, files) {
  const lines = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  drawn.forEach((claim, row) => {
    for (const item of claim.evidence.filter((one) => files.includes(one.target))) {
      const from = (100 * (row + 0.5)) / drawn.length;
      const to = (100 * (files.indexOf(item.target) + 0.5)) / files.length;
      lines.append(svg("path", { d: `M0 ${from} C50 ${from} 50 ${to} 100 ${to}`, class: item.state }));
    }
  });
  return make("div", "lines", lines);
}

function draw(shown) {
  const citing = new Map();
  for (const claim of shown.filter((one) => !hasEnded(one))) {
    for (const { target } of claim.evidence.filter((item) => !item.claim)) {
      citing.set(target, (citing.get(target) ?? new Set()).add(claim));
    }
  }
  const weight = (claim) => (claim.stale ? 1000 : claim.kind === "note" ? 0.1 : 1);
  const ranked = [...citing].map(([file, own]) => [file, [...own].reduce((sum, claim) => sum + weight(claim), 0)]);
  const files = ranked.sort((a, b) => b[1] - a[1]).slice(0, PICTURE_FILES).map(([file]) => file);
  const best = (file) => [...citing.get(file)].sort((a, b) => weight(b) - weight(a)).slice(0, PICTURE_CLAIMS_PER_FILE);
  const drawn = [...new Set(files.flatMap(best))];
  const titled = (element, title) => Object.assign(element, { title });
  const left = make("div", "cited-by", ...drawn.map((claim) => titled(claimLink(claim.id), claim.text)));
  const right = make("div", "files", ...files.map((file) => titled(fileLink(file), file)));
  $("#picture .card").replaceChildren(make("div", "group", left, citations(drawn, files), right));
  $("#picture .card").hidden = !files.length;
  const all = new Set([...citing.values()].flatMap((own) => [...own])).size;
  $("#picture .note").textContent = files.length
    ? `${drawn.length} of ${counted(all, "claim")}, on ${files.length} of ${counted(citing.size, "source")}. ` +
      `A dashed line is evidence that has changed.${drawn.length < all ? " Search to see others." : ""}`
    : "No claim here cites a file.";
}
