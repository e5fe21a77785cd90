// The address holds the state, so that links can be shared and Back works: `#group-ID/0/2?q=words`, `#family-f1`,
// `#step-3` or `#plan-Package`. A group may also be given by its number.
const search = document.getElementById("search");
const lostLink = document.getElementById("lost-link");
let listed = null; // the query that the list was built for

const withQuery = (target) => `#${target}${search.value.trim() ? `?${new URLSearchParams({ q: search.value.trim() })}` : ""}`;

function arrive(view, focused) {
  document.querySelector(".target")?.classList.remove("target");
  view.classList.add("target");
  for (let outer = view.parentElement.closest("details"); outer; outer = outer.parentElement.closest("details")) outer.open = true;
  view.scrollIntoView();
  focused.focus({ preventScroll: true });
}

function followLink() {
  const [target, parameters] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(parameters).get("q") ?? "";
  const [name, ...positions] = target.split("/");
  const group = data.groups.find(({ id, rank }) => name === `group-${id}` || name === `group-${rank}`);
  const path = positions.map((position) => (/^\d+$/.test(position) ? Number(position) : NaN));
  const family = data.families.find(({ id }) => target === `family-${id}`);
  const row = group ? `group-${group.id}` : family && target;
  search.value = query;
  if (query !== listed || (row && !document.getElementById(row))) listRows((listed = query), group ?? family);
  const view = group ? nodeAt(group, path) !== undefined && openPath(group, path)
    : target === "groups" ? document.getElementById("status") : /^(step|plan|time|family)\b/.test(target) && document.getElementById(target);
  lostLink.hidden = !target || Boolean(view);
  if (!lostLink.hidden) {
    lostLink.textContent = `This report has no ${target}. The link may be from another recording.`;
    arrive(lostLink, lostLink);
  } else if (view) {
    view.open = true;
    view.fill?.();
    arrive(view, view.querySelector(":scope > summary") ?? view);
  }
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    // Refining a search takes no step in the history; leaving a link or starting one does.
    history[location.hash.startsWith("#?") ? "replaceState" : "pushState"](null, "", withQuery(""));
    lostLink.hidden = true;
    listRows((listed = search.value.trim()));
  }, 120);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  if (!link.hash.startsWith("#groups?")) link.href = withQuery(link.getAttribute("href").slice(1).split("?")[0]);
  if (link.hash === location.hash) followLink();
});
for (const step of data.steps) document.getElementById(step.id).lastElementChild.prepend(copyButton(step.id));
window.addEventListener("hashchange", followLink);
followLink();
