// The groups' trees, built as they are opened, and the search.
const PAGE = 100;
const OPENED_BY_SEARCH = 300;
const search = document.getElementById("search");
const groupList = document.getElementById("groups");

// Append `items` a page at a time.
function paged(parent, items, make, from = 0) {
  parent.append(...items.slice(from, from + PAGE).map(make));
  if (items.length <= from + PAGE) return;
  const more = element("div", { className: "sc-leaf" });
  const show = (pages) => () => {
    more.remove();
    const first = parent.children.length;
    if (pages === "all") items.slice(from + PAGE).forEach((item) => parent.append(make(item)));
    else paged(parent, items, make, from + PAGE);
    parent.children[first].querySelector("summary")?.focus();
  };
  more.append(linkButton("Show more", show("one")), " · ", linkButton(`Show all ${count(items.length)}`, show("all")));
  parent.append(more);
}

function folder(summary, fill, open = false) {
  const details = element("details", {}, element("summary", {}, ...summary));
  details.fill = () => {
    if (details.children.length > 1) return;
    fill(details.appendChild(element("div", { className: "sc-nest" })));
  };
  details.addEventListener("toggle", details.fill);
  if (open) {
    details.open = true;
    details.fill();
  }
  return details;
}

function siteView([place, source, argument, advice]) {
  return element("div", { className: "site" },
    "at ", element("code", {}, place),
    source ? element("code", { className: "sc-source" }, source) : "",
    argument ? element("div", {}, argument) : "",
    advice ? element("div", { className: "sc-advice" }, advice) : "");
}

// `found`, during a search, holds the nodes that match and those on the way to one.
function nodeView(group, node, found, depth) {
  const { [METHOD]: method, [INSTANCES]: instances } = group.nodes[node];
  const isCall = node in group.labels;
  const place = method === null ? "" : `${data.methods[method][1]} · `;
  const label = element("code", { className: isCall ? "sc-call" : "" }, labelOf(group, node));
  const leads = found?.ways.has(node);
  const open = found ? leads && depth < 40 && found.budget.left-- > 0 : isCall;
  const view = folder([label, dim(place + lostText(lostOf(group, node)))], (body) => {
    const sites = group.sites[node];
    if (sites?.length) body.append(...sites.map(siteView));
    else if (sites && method !== null) body.append(dim("No call site is recorded; the line above is the method's."));
    if (method !== null) {
      const signature = (index) => element("code", { className: "signature" }, data.signatures[index]);
      const title = `${count(instances.length)} specialization${instances.length > 1 ? "s" : ""}`;
      body.append(folder([dim(title)], (list) => paged(list, instances, signature)));
    }
    branches(body, group, node, leads ? found : null, depth + 1);
  }, open);
  view.classList.toggle("match", Boolean(found?.matches.has(node)));
  return view;
}

function branches(body, group, node, found, depth) {
  const shown = childrenOf(group, node).filter((child) => !found || found.matches.has(child) || found.ways.has(child));
  paged(body.appendChild(element("div", {})), shown, (child) => nodeView(group, child, found, depth));
}

function causesView(indices, title) {
  const cause = (index) => {
    const [signature, place, mark] = data.causes[index];
    return element("div", { className: "cause" }, element("code", {}, signature), dim(mark ? `${place} · ${mark}` : place));
  };
  return indices.length ? folder([`${title} (${count(indices.length)})`], (list) => paged(list, indices, cause)) : "";
}

function groupView({ group, found }) {
  const summary = [element("b", {}, `${group.rank}. `), `${group.title} `, element("b", { className: "sc-lost" }, lostText(group.lost))];
  const view = folder(summary, (body) => {
    body.append(element("div", {}, element("span", { className: "sc-advice" }, group.facts), " · ",
      element("a", { href: `#group-${group.id}` }, "link")));
    branches(body, group, TOP, found, 0);
    body.append(causesView(group.causes, "Causes"), causesView(group.also, "Also matching"));
  }, Boolean(found) && found.budget.left-- > 0);
  return Object.assign(view, { id: `group-${group.id}`, className: "sc-group" });
}

function matchingGroups(query) {
  const has = (text) => text.toLowerCase().includes(query);
  const methods = data.methods.map((method) => method.some(has));
  const signatures = data.signatures.map(has);
  const causes = data.causes.map((cause) => cause.some(has));
  const budget = { left: OPENED_BY_SEARCH };
  return data.groups.flatMap((group) => {
    const found = { matches: new Set(), ways: new Set(), budget };
    group.nodes.forEach(([parent, , method, instances], node) => {
      if (!(methods[method] || instances.some((index) => signatures[index]) || has(group.labels[node] ?? ""))) return;
      found.matches.add(node);
      for (let above = parent; above !== TOP && !found.ways.has(above); above = group.nodes[above][PARENT]) found.ways.add(above);
    });
    if (found.matches.size) return [{ group, found }];
    return has(group.title) || [group.causes, group.also].some((list) => list.some((index) => causes[index])) ? [{ group }] : [];
  });
}

function listGroups() {
  const query = search.value.trim().toLowerCase();
  const shown = query ? matchingGroups(query) : data.groups.map((group) => ({ group }));
  groupList.replaceChildren();
  shown.forEach((entry) => groupList.append(groupView(entry)));
  document.getElementById("status").textContent = query ? `${count(shown.length)} of ${count(data.groups.length)} groups match` : "";
}

// `#group-ID` and `#group-NUMBER` both point at a group.
function followLink() {
  const group = data.groups.find(({ id, rank }) => [`#group-${id}`, `#group-${rank}`].includes(location.hash));
  if (!group) return;
  if (search.value) {
    search.value = "";
    listGroups();
  }
  const view = document.getElementById(`group-${group.id}`);
  view.open = true;
  view.fill();
  view.scrollIntoView();
  view.firstChild.focus({ preventScroll: true });
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(listGroups, 120);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
document.addEventListener("click", (event) => event.target.hash && event.target.hash === location.hash && followLink());
window.addEventListener("hashchange", followLink);
listGroups();
followLink();
