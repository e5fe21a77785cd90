// The groups' trees, built as they are opened.
const PAGE = 100;
let found = null; // the Search that the list shows
const deepestIndent = () => (window.innerWidth < 600 ? 4 : 16);
const text = (words, isMatch) => (isMatch ? found.marked(words) : [words]);
const code = (words, isMatch, className = "") => element("code", { className }, ...text(words, isMatch));
const matchCount = (number) => (number ? dim(element("mark", { className: "count" }, counted(number, "match", "matches"))) : "");

// As `_prose` in html.py.
function prose(words, isMatch) {
  const parts = words.split(/(?<![^\s(])`(?!\s)([^`]+)(?<!\s)`(?![^\s.,;:)'])/);
  return (parts.join("").includes("`") ? [words] : parts).flatMap((part, position) => (position % 2 ? code(part, isMatch) : text(part, isMatch)));
}

// Append `items` a page at a time. `parent.reveal()` appends the rest.
function paged(parent, items, make, from = 0, size = PAGE) {
  items.slice(from, from + size).forEach((item) => parent.append(make(item)));
  parent.reveal = () => {};
  if (items.length <= from + size) return;
  const more = element("div", { className: "sc-leaf" });
  const show = (next, focus = true) => () => {
    more.remove();
    const first = parent.children.length;
    paged(parent, items, make, from + size, next);
    const target = parent.children[first].querySelector("summary") ?? Object.assign(parent.children[first], { tabIndex: -1 });
    if (focus) target.focus();
  };
  parent.reveal = show(Infinity, false);
  more.append(linkButton("Show more", show(PAGE)), " · ", linkButton(`Show all ${count(items.length)}`, show(Infinity)));
  parent.append(more);
}

function folder(summary, fill, open = false, depth = 0) {
  const details = element("details", {}, element("summary", {}, ...summary));
  details.fill = () => {
    if (details.children.length > 1) return;
    fill(details.appendChild(element("div", { className: depth >= deepestIndent() ? "sc-nest deep" : "sc-nest" })));
  };
  details.addEventListener("toggle", details.fill);
  if (open) {
    details.open = true;
    details.fill();
  }
  return details;
}

// During a search, only the items that match, and a button for the others.
function narrowed(parent, items, matches, make) {
  const shown = found ? items.filter(matches) : [];
  const list = parent.appendChild(element("div", {}));
  paged(list, shown.length ? shown : items, make);
  list.whole = () => list.reveal();
  if (!shown.length || shown.length === items.length) return list;
  const others = element("div", { className: "sc-leaf" }, linkButton(`Show the ${count(items.length - shown.length)} without a match`, () => {
    const first = list.whole(false);
    (list.children[first].querySelector("summary") ?? Object.assign(list.children[first], { tabIndex: -1 })).focus();
  }));
  list.whole = (all = true) => {
    list.reveal();
    others.remove();
    const first = list.children.length;
    paged(list, items.filter((item) => !matches(item)), make, 0, all ? Infinity : PAGE);
    list.whole = () => list.reveal();
    return first;
  };
  parent.append(others);
  return list;
}

function siteView([place, source, argument, advice], isMatch) {
  return element("div", { className: "site" },
    "at ", code(place, isMatch),
    source ? code(source, isMatch, "sc-source") : "",
    argument ? element("div", {}, ...text(argument, isMatch)) : "",
    advice ? element("div", { className: "sc-advice" }, ...prose(advice, isMatch)) : "");
}

const stepLinks = (steps) => steps.flatMap((step, position) => [position ? ", " : "", element("a", { href: `#${step.id}` }, `${step.number}`)]);

// Links to the steps that save any of these instances: those of the plan, and then those of each package's own.
function savedBy(isSaved) {
  const plans = new Map();
  for (const step of data.steps.filter(isSaved)) plans.set(step.package, [...(plans.get(step.package) ?? []), step]);
  const parts = [...plans].flatMap(([name, steps], position) => [
    position ? " · " : "Saved by ", name && `${name}'s own `, steps.length > 1 ? "steps " : "step ", ...stepLinks(steps)]);
  return parts.length ? element("div", { className: "sc-links" }, ...parts) : "";
}

function nodeView(group, node, path, mayOpen) {
  const { [METHOD]: method, [INSTANCES]: instances, [CALLERS]: callers } = data.nodes[node];
  const [isCall, depth, line] = [node in data.labels, path.length - 1, found?.line(node)];
  const below = found ? found.below(callers) : 0;
  // The code that a step saves starts at the first match, and most of its callers follow.
  const isHidden = found?.step ? below && !line.any : below || line?.instances.length || line?.site;
  const open = below || line?.any ? Boolean(isHidden) && mayOpen && depth < 200 : isCall;
  const place = method === null ? [] : [...text(data.methods[method][1], line?.any), " · "];
  const address = [`group-${group.id}`, ...path].join("/");
  const summary = [
    copyButton(address), element("span", { className: "depth sc-dim" }, `[${depth}] `),
    code(labelOf(group, node), line?.any, isCall ? "sc-call" : ""), dim(...place, lostText(lostOf(group, node))),
    found?.step && line.any ? dim(element("mark", {}, "saved")) : "", open ? "" : matchCount(below),
  ];
  const view = folder(summary, (body) => {
    const sites = data.sites[node];
    if (sites?.length) body.append(...sites.map((site) => siteView(site, line?.any)));
    else if (sites && method !== null) body.append(dim("No call site is recorded; the line above is the method's."));
    body.append(savedBy((step) => instances.some((index) => savedIn(step).has(index))));
    if (method !== null) {
      const isMatch = (index) => line?.instances.includes(index);
      const fill = (list) => narrowed(list, instances, isMatch, (index) => code(data.signatures[index], isMatch(index), "signature"));
      body.append(folder([dim(counted(instances.length, "specialization"))], fill, line?.instances.length > 0 && !found.step, depth + 1));
    }
    branches(body, group, node, path);
  }, open, depth + 1);
  view.classList.toggle("match", Boolean(line?.any));
  view.dataset.address = address;
  return Object.assign(view, { node });
}

function branches(body, group, node, path) {
  const children = nodesIn(listOf(group, node));
  const mayOpen = found && (found.step || opensAll(children.map((child) => found.within(child))));
  body.branches = narrowed(body, children, (child) => found.within(child), (child) => nodeView(group, child, [...path, child - children[0]], mayOpen));
}

function causesView(indices, title) {
  const cause = (index) => {
    const [signature, place, mark] = data.causes[index];
    const isMatch = found?.causes[index];
    return element("div", { className: "cause" }, code(signature, isMatch), dim(...text(mark ? `${place} · ${mark}` : place, isMatch)));
  };
  const matches = found ? indices.filter((index) => found.causes[index]).length : 0;
  const fill = (list) => narrowed(list, indices, (index) => found.causes[index], cause);
  return indices.length ? folder([`${title} (${count(indices.length)})`, matchCount(matches)], fill, matches > 0 && matches <= FEW) : "";
}

// Open the tree down to a node, and give that node's element.
function openPath(group, path) {
  if (!document.getElementById(`group-${group.id}`)) document.getElementById("groups").reveal();
  let view = document.getElementById(`group-${group.id}`);
  for (let depth = 0; ; depth++) {
    view.open = true;
    view.fill();
    if (depth === path.length) return view;
    const list = view.children[1].branches;
    const node = nodeAt(group, path.slice(0, depth + 1));
    const child = () => [...list.children].find((each) => each.node === node);
    if (!child()) list.whole();
    view = child();
  }
}
