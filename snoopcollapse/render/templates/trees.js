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

const CLASSES = { faint: "sc-dim", advice: "sc-advice", file: "sc-dim", call: "sc-call", marked: "sc-marked" };

function spanView({ text: words, role }, isMatch) {
  const className = CLASSES[role] ?? "";
  if (["code", "call", "marked"].includes(role)) return code(words, isMatch, className);
  if (role !== "file") return element(role === "strong" ? "b" : "span", { className }, ...prose(words, isMatch));
  const [, start, last] = words.match(/^(.*?)([^\s/]*)$/s);
  return element("span", { className }, ...text(start, isMatch), element("span", { className: "sc-file" }, ...text(last, isMatch)));
}

// As `tree_line` in blocks.html.
const linesView = (passage, isMatch) => linesOf(passage).map(({ role, parts, end }) =>
  element("span", { className: `sc-text ${CLASSES[role] ?? ""}` },
    element("span", {}, ...parts.map((part) => spanView(part, isMatch))), end.text ? spanView(end, isMatch) : ""));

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
  const { [INSTANCES]: instances, [CALLERS]: callers, [LINES]: lines, [DETAILS]: details } = data.nodes[node];
  const [depth, line] = [path.length - 1, found?.line(node)];
  const below = found ? found.below(callers) : 0;
  // The code that a step saves starts at the first match, and most of its callers follow.
  const isHidden = found?.step ? below && !line.any : below || line?.instances.length || line?.inDetails;
  // A run of Julia's own methods opens to the calls in packages, which is what it is there for.
  const leadsOn = depth === 0 || (!instances.length && path.at(-1) === 0);
  const open = below || line?.any ? Boolean(isHidden) && mayOpen && depth < 200 : leadsOn;
  const address = [group.anchor, ...path].join("/");
  const summary = linesView(lines, line?.any);
  summary[0].firstChild.prepend(element("span", { className: "depth sc-dim" }, `[${depth}] `));
  summary[0].firstChild.append(found?.step && line.any ? dim(element("mark", {}, "saved")) : "", open ? "" : matchCount(below));
  const view = folder([copyButton(address), ...summary], (body) => {
    body.append(savedBy((step) => instances.some((index) => savedIn(step).has(index))));
    if (line?.instances.length && !found.step) {
      paged(body.appendChild(element("div", {})), line.instances, (index) => code(signatureOf(index), true, "signature"));
    }
    if (data.passages[details].length) {
      const fill = (list) => paged(list, linesView(details, line?.inDetails), (each) => each);
      body.append(folder([dim(depth ? "Signatures and advice" : "The calls in full")], fill, Boolean(line?.inDetails) || !callers, depth + 1));
    }
    branches(body, group, node, path);
  }, open, depth + 1);
  view.className = line?.any ? "sc-node match" : "sc-node";
  view.dataset.address = address;
  return Object.assign(view, { node });
}

function branches(body, group, node, path) {
  const children = nodesIn(listOf(group, node));
  const mayOpen = found && (found.step || opensAll(children.map((child) => found.within(child))));
  body.branches = narrowed(body, children, (child) => found.within(child), (child) => nodeView(group, child, [...path, child - children[0]], mayOpen));
}

// The largest patterns, and all of them behind a fold.
function patternsView(group) {
  const fill = (list) => paged(list, linesView(group.all_patterns, false), (each) => each);
  return element("div", { className: "patterns" }, ...linesView(group.patterns, false),
    data.passages[group.all_patterns].length ? folder([dim("All the methods in full")], fill) : "");
}

// The methods that a search has found, one by one.
function causesView(indices, title) {
  const matching = found && !found.step ? indices.filter((index) => found.causes[index]) : [];
  const cause = (index) => {
    const [signature, place, mark] = data.causes[index];
    return element("div", { className: "cause" }, code(signature, true), " ", spanView({ text: place, role: "file" }, true), mark && mark !== `In ${place}` ? dim(mark) : "");
  };
  return matching.length ? folder([`${title} (${count(indices.length)})`, matchCount(matching.length)], (list) => paged(list, matching, cause), matching.length <= FEW) : "";
}

// Open the tree down to a node, and give that node's element.
function openPath(group, path) {
  if (!document.getElementById(group.anchor)) document.getElementById("groups").reveal();
  let view = document.getElementById(group.anchor);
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
