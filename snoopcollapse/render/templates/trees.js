// The groups' trees, built as they are opened.
const PAGE = 100;
const groupList = document.getElementById("groups");
let found = null; // the Search that the list shows
const deepestIndent = () => (window.innerWidth < 600 ? 4 : 16);
const text = (words) => (found ? found.marked(words) : [words]);
const code = (words, className = "") => element("code", { className }, ...text(words));
const matchCount = (number) => (number ? dim(element("mark", { className: "count" }, counted(number, "match", "matches"))) : "");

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

function siteView([place, source, argument, advice]) {
  return element("div", { className: "site" },
    "at ", code(place),
    source ? code(source, "sc-source") : "",
    argument ? element("div", {}, ...text(argument)) : "",
    advice ? element("div", { className: "sc-advice" }, ...text(advice)) : "");
}

function nodeView(group, node, depth) {
  const { [METHOD]: method, [INSTANCES]: instances, [CALLERS]: callers } = data.nodes[node];
  const isCall = node in data.labels;
  const below = found ? found.below(callers).matches : 0;
  const signatures = found ? instances.filter((index) => found.signatures[index] & ~found.shown[node]).length : 0;
  const open = found && (below || signatures || found.sites[node]) ? depth < 200 && found.mayOpen() : isCall;
  const place = method === null ? [] : [...text(data.methods[method][1]), " · "];
  const summary = [
    element("span", { className: "depth sc-dim" }, `[${depth}] `),
    code(labelOf(group, node), isCall ? "sc-call" : ""), dim(...place, lostText(lostOf(group, node))), open ? "" : matchCount(below),
  ];
  const view = folder(summary, (body) => {
    const sites = data.sites[node];
    if (sites?.length) body.append(...sites.map(siteView));
    else if (sites && method !== null) body.append(dim("No call site is recorded; the line above is the method's."));
    if (method !== null) {
      const fill = (list) => narrowed(list, instances, (index) => found.signatures[index], (index) => code(data.signatures[index], "signature"));
      body.append(folder([dim(counted(instances.length, "specialization"))], fill, signatures > 0, depth + 1));
    }
    branches(body, group, node, depth + 1);
  }, open, depth + 1);
  view.classList.toggle("match", Boolean(found?.own[node]));
  return Object.assign(view, { node });
}

function branches(body, group, node, depth) {
  const leads = (child) => found.own[child] || found.below(data.nodes[child][CALLERS]).matches;
  body.branches = narrowed(body, nodesIn(listOf(group, node)), leads, (child) => nodeView(group, child, depth));
}

function causesView(indices, title) {
  const cause = (index) => {
    const [signature, place, mark] = data.causes[index];
    return element("div", { className: "cause" }, code(signature), dim(...text(mark ? `${place} · ${mark}` : place)));
  };
  const matches = found ? indices.filter((index) => found.causes[index]).length : 0;
  const fill = (list) => narrowed(list, indices, (index) => found.causes[index], cause);
  return indices.length ? folder([`${title} (${count(indices.length)})`, matchCount(matches)], fill, matches > 0) : "";
}

function groupView(group, matches) {
  const summary = [element("b", {}, `${group.rank}. `), ...text(group.title), " ", element("b", { className: "sc-lost" }, lostText(group.lost)), matchCount(matches)];
  if (found) found.budget = Math.max(found.budget, 1); // every group that matches is opened
  const view = folder(summary, (body) => {
    body.append(element("div", {}, element("span", { className: "sc-advice" }, ...text(group.facts)), " · ",
      element("a", { href: `#group-${group.id}` }, "id ", ...text(group.id))));
    branches(body, group, TOP, 0);
    body.append(causesView(group.causes, "Causes"), causesView(group.also, "Also matching"));
  }, matches > 0);
  return Object.assign(view, { id: `group-${group.id}`, className: "sc-group" });
}

// `wanted` is listed even if it does not match, since a link leads to it.
function listGroups(query, wanted) {
  found = query ? new Search(query) : null;
  const rows = data.groups.map((group) => [group, found ? found.matchesIn(group) : 0]);
  const matching = rows.filter(([, matches]) => matches);
  const total = matching.reduce((sum, [, matches]) => sum + matches, 0);
  groupList.replaceChildren();
  paged(groupList, rows.filter(([group, matches]) => !found || matches || group === wanted), (row) => groupView(...row), 0, found ? PAGE : Infinity);
  const steps = [...document.querySelectorAll('[id^="step-"]')].filter((step) => found && found.bits(step.textContent) === found.all);
  document.getElementById("status").replaceChildren(
    found ? `${count(matching.length)} of ${count(data.groups.length)} groups match${total ? `, in ${counted(total, "line")}` : ""}` : "",
    ...steps.flatMap((step, position) => [position ? ", " : " · in the plan: ", element("a", { href: `#${step.id}` }, step.id.replace("-", " "))]));
}

// Open the tree down to a node, and give that node's element.
function openPath(group, path) {
  if (!document.getElementById(`group-${group.id}`)) groupList.reveal();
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
