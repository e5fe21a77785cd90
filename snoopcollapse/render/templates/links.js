// The address holds the state, so that links can be shared and Back works: `#group-ID/0/2?q=words` or `#step-3`.
// A group may also be given by its number.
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
  const step = /^step-\d+$/.test(target) && document.getElementById(target);
  search.value = query;
  if (query !== listed || (group && !document.getElementById(`group-${group.id}`))) listGroups((listed = query), group);
  lostLink.hidden = !target || Boolean(step) || Boolean(group && nodeAt(group, path) !== undefined);
  if (!lostLink.hidden) {
    lostLink.textContent = `This report has no ${target}. The link may be from another recording.`;
    arrive(lostLink, lostLink);
  } else if (step) {
    arrive(step, step);
  } else if (group) {
    const view = openPath(group, path);
    arrive(view, view.firstChild);
  }
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    // Refining a search takes no step in the history; leaving a link or starting one does.
    history[location.hash.startsWith("#?") ? "replaceState" : "pushState"](null, "", withQuery(""));
    lostLink.hidden = true;
    listGroups((listed = search.value.trim()));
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
  link.href = withQuery(link.getAttribute("href").slice(1).split("?")[0]);
  if (link.hash === location.hash) followLink();
});
window.addEventListener("hashchange", followLink);
followLink();
