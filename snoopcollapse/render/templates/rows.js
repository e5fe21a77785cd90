// The list of families and groups, and what a search found.
const SHORT_LIST = 15;

function rowView(id, name, row, isMatch, matches, fill, open) {
  const summary = [copyButton(id), element("b", {}, `${name}. `), ...text(row.title, isMatch), " ",
    element("b", { className: "sc-lost" }, lostText(row.lost)), matchCount(matches)];
  return Object.assign(folder(summary, fill, open), { id, className: "sc-group" });
}

function groupView(group, matches, open) {
  const isMatch = found?.isHeading(group);
  return rowView(`group-${group.id}`, group.rank, group, isMatch, matches, (body) => {
    body.append(
      element("div", {}, element("span", { className: "sc-advice" }, ...prose(group.facts, isMatch)), " · ",
        element("a", { href: `#group-${group.id}` }, "id ", ...text(group.id, isMatch))),
      savedBy((step) => step.groups.includes(group.id)));
    branches(body, group, TOP, []);
    body.append(causesView(group.causes, "Causes"), causesView(group.also, "Also matching"));
  }, open);
}

// A family matches by its own line or through its groups.
function familyView(family, counts, wanted) {
  const isMatch = found?.has(`${family.id}. ${family.title} ${family.place}`);
  const members = data.groups.filter((group) => family.groups.includes(group.id));
  const matches = found ? members.reduce((sum, group) => sum + counts.get(group), Number(isMatch)) : 0;
  return found && !matches && family !== wanted ? "" : rowView(`family-${family.id}`, family.id, family, isMatch, matches, (body) => {
    body.append(
      element("div", { className: "sc-advice" }, `One loop or macro defines the methods behind these ${members.length} groups: `, code(family.place, isMatch)),
      savedBy((step) => step.groups.some((id) => family.groups.includes(id))),
      ...members.map((group) => element("div", {}, element("a", { href: `#group-${group.id}` }, `${group.rank}.`), ` ${group.title} `,
        element("b", { className: "sc-lost" }, lostText(group.lost)), matchCount(counts.get(group)))));
  });
}

function packageLine(query) {
  const [name, plan, command] = data.packages.find(([name]) => name.toLowerCase() === query.toLowerCase().replace(/\.jl$/, "")) ?? [];
  if (!name) return "";
  return element("div", {}, ...(plan ? [element("a", { href: `#${plan}` }, `The plan for ${name}`)] : [`For a plan for ${name}: `, ...withCopyButton(code(command, false, "sc-command"))]));
}

function statusOf(query, counts) {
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
  return [`${groups} match${total ? `, in ${counted(total, "line")}` : steps.length ? "" : ": no line has all of that"}`, ...inPlans, packageLine(query)];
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
  document.getElementById("status").replaceChildren(...(found ? statusOf(query, counts) : []));
}
