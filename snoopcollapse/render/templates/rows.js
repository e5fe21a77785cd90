// The list of families and groups, and what a search found.
const SHORT_LIST = 15;

function rowView(group, isMatch, matches, fill, open) {
  const summary = [copyButton(group.anchor), element("b", {}, `${group.rank ?? group.id}. `), ...text(group.title, isMatch), " ",
    element("b", { className: "sc-lost" }, lostText(group.lost)), matchCount(matches)];
  const ids = group.groups ?? [group.id];
  return Object.assign(folder(summary, (body) => {
    body.append(
      element("div", {}, element("span", { className: "sc-advice" }, ...prose(group.facts, isMatch)), " · ",
        element("a", { href: `#${group.anchor}` }, "id ", ...text(group.id, isMatch))),
      savedBy((step) => step.groups.some((id) => ids.includes(id))), patternsView(group));
    branches(body, group, TOP, []);
    body.append(...fill());
  }, open), { id: group.anchor, className: "sc-group" });
}

const groupView = (group, matches, open) =>
  rowView(group, found?.isHeading(group), matches, () => [causesView(group.causes, "Causes"), causesView(group.also, "Also matching")], open);

// A family matches by its own line or through its groups.
function familyView(family, counts, wanted) {
  const isMatch = found?.isHeading(family);
  const members = data.groups.filter((group) => family.groups.includes(group.id));
  const matches = found ? members.reduce((sum, group) => sum + counts.get(group), Number(isMatch)) : 0;
  const member = (group) => element("div", {}, element("a", { href: `#${group.anchor}` }, `${group.rank}.`), ` ${group.title} `,
    element("b", { className: "sc-lost" }, lostText(group.lost)), matchCount(counts.get(group)));
  const fill = () => [folder([`Its ${members.length} groups`], (list) => paged(list, members, member))];
  return found && !matches && family !== wanted ? "" : rowView(family, isMatch, matches, fill);
}

// Mark the rows of the times that match, open what they are in, and give them.
function searchTimes() {
  const rows = [...document.querySelectorAll(".sc-row > .sc-label:not(.sc-triggers *), #cures ~ ol:first-of-type > li:not([id])")];
  for (const row of rows) {
    row.classList.toggle("found", Boolean(found?.has(row.textContent)));
    if (!row.classList.contains("found")) continue;
    for (let outer = row.closest(".sc-parts")?.closest("details"); outer; outer = outer.parentElement.closest("details")) outer.open = true;
  }
  return rows.filter((row) => row.classList.contains("found"));
}

function packageLine(query) {
  const [name, plan, command] = data.packages.find(([name]) => name.toLowerCase() === query.toLowerCase().replace(/\.jl$/, "")) ?? [];
  if (!name) return "";
  return element("div", {}, ...(plan ? [element("a", { href: `#${plan}` }, `The plan for ${name}`)] : [`For a plan for ${name}: `, ...withCopyButton(code(command, false, "sc-command"))]));
}

function statusOf(query, counts, times) {
  const matching = [...counts.values()].filter(Boolean);
  const groups = `${count(matching.length)} of ${count(data.groups.length)} groups`;
  if (found.step) {
    const { id, number, package: name, saved } = found.step;
    return [element("a", { href: `#${id}` }, `${name ? `${name}'s own step` : "Step"} ${number}`), ` saves ${counted(saved.length, "method instance")}, in ${groups}`];
  }
  const steps = data.steps.filter((step) => found.has(document.getElementById(step.id).textContent));
  const total = matching.reduce((sum, each) => sum + each, 0);
  const inPlans = [...new Set(steps.map((step) => step.package))].flatMap((name) => {
    const own = steps.filter((step) => step.package === name);
    return [` · in ${name ? `${name}'s own` : "the"} plan: ${own[1] ? "steps" : "step"} `, ...stepLinks(own)];
  });
  const inTimes = times.length ? [" · ", linkButton(`${counted(times.length, "row")} of the times`, () => times[0].scrollIntoView())] : [];
  const none = steps.length || times.length ? "" : ": no line has all of that";
  return [`${groups} match${total ? `, in ${counted(total, "line")}` : none}`, ...inTimes, ...inPlans, packageLine(query)];
}

// `wanted` is listed even if it does not match, since a link leads to it.
function listRows(query, wanted) {
  found = query ? new Search(query) : null;
  const counts = new Map(data.groups.map((group) => [group, found ? found.matchesIn(group) : 0]));
  const groups = data.groups.filter((group) => !found || counts.get(group) || group === wanted);
  const open = opensAll([...counts.values()]);
  const list = document.getElementById("groups");
  list.replaceChildren();
  paged(list, groups, (group) => groupView(group, counts.get(group), open && counts.get(group) > 0), 0, found ? SHORT_LIST : Infinity);
  document.getElementById("families").replaceChildren(...data.families.map((family) => familyView(family, counts, wanted)));
  const times = searchTimes();
  document.getElementById("status").replaceChildren(...(found ? statusOf(query, counts, times) : []));
}
