// The address holds the state, so that links can be shared and Back works: `#group-ID/0/2?q=words`, `#family-f1`,
// `#step-3` or `#plan-Package`. A group may also be given by its number.
const search = document.getElementById("search");
const statusLine = document.getElementById("status");
const lostLink = document.getElementById("lost-link");
let listed = null; // the query that the list was built for

const groupOf = (target) => [...data.groups, ...data.families].find(({ anchor, rank }) => [anchor, rank && `group-${rank}`].includes(target.split("/")[0]));
const addressOf = (target, query) => `#${target}${query ? `?${new URLSearchParams({ q: query })}` : ""}`;

// A link keeps the search only if it leads to something that the search has found.
function withQuery(target) {
  const group = groupOf(target);
  const isFound = group?.groups ? document.getElementById(group.anchor) : group && found?.matchesIn(group);
  return addressOf(target, isFound ? listed : "");
}

// The element that a target names, with all around it opened; or nothing.
function reveal(target) {
  const group = groupOf(target);
  const path = target.split("/").slice(1).map((position) => (/^\d+$/.test(position) ? Number(position) : NaN));
  const view = group ? nodeAt(group, path) !== undefined && openPath(group, path)
    : target === "groups" ? statusLine : /^(step|plan|time|cures)\b/.test(target) && document.getElementById(target);
  if (!view) return null;
  view.open = true;
  view.fill?.();
  for (let outer = view.parentElement.closest("details"); outer; outer = outer.parentElement.closest("details")) outer.open = true;
  return view;
}

function arrive(view) {
  document.querySelector(".target")?.classList.remove("target");
  view.classList.add("target");
  view.scrollIntoView();
  (view.querySelector(":scope > summary") ?? view).focus({ preventScroll: true });
}

function followLink() {
  const [target, parameters] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(parameters).get("q") ?? "";
  const wanted = groupOf(target);
  const isListed = !wanted || document.getElementById(wanted.anchor);
  search.value = query;
  if (query !== listed || !isListed) listRows((listed = query), wanted);
  // The page is built anew, so the offset that the browser remembers would be of something else.
  if (target || query) history.scrollRestoration = "manual";
  const view = target ? reveal(target) : query && statusLine;
  lostLink.hidden = !target || Boolean(view);
  lostLink.textContent = `This report has no ${target}. The link may be from another recording.`;
  if (view || target) arrive(view || lostLink);
  const left = history.state && reveal(history.state.left);
  if (left) scrollBy(0, left.getBoundingClientRect().top - history.state.top);
  else if (history.state) scrollTo(0, history.state.offset);
}

// For Back: the row that a link is in, and how far down the window that is.
function rememberPlace(link) {
  const row = link.closest("[data-address], [id^=group-], [id^=family-], [id^=step-]");
  history.scrollRestoration = "manual";
  history.replaceState({ left: row?.dataset.address ?? row?.id ?? "", top: row?.getBoundingClientRect().top, offset: scrollY }, "");
}

let typing;
function runSearch() {
  clearTimeout(typing);
  if (search.value.trim() === listed) return;
  // Refining a search takes no step in the history; leaving a link or starting one does.
  history[location.hash.startsWith("#?") ? "replaceState" : "pushState"](null, "", addressOf("", search.value.trim()));
  lostLink.hidden = true;
  listRows((listed = search.value.trim()));
  statusLine.scrollIntoView();
}
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(runSearch, 120);
});
// The field is at the top of the page, and what it finds is not.
search.addEventListener("keydown", (event) => {
  if (!search.value.trim() || !(event.key === "Enter" || (event.key === "Tab" && !event.shiftKey))) return;
  event.preventDefault();
  runSearch();
  (document.querySelector("#status a, #families summary, #groups summary") ?? statusLine).focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus({ preventScroll: true });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  if (!link.hash.startsWith("#groups?")) link.href = withQuery(link.getAttribute("href").slice(1).split("?")[0]);
  if (link.hash !== location.hash) return rememberPlace(link);
  history.replaceState(null, "");
  followLink();
});
for (const step of data.steps) document.getElementById(step.id).lastElementChild.prepend(copyButton(step.id));
window.addEventListener("hashchange", followLink);
followLink();
