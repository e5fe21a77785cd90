// The report's data, and the helpers that the other scripts share. render/page_data.py writes the data.
// Text from Julia only ever reaches the page as text nodes and attribute values.
//
// Groups can share nodes, so a place in a tree is a group, or a family of them, and a `path`: the positions taken on the way down.
const data = JSON.parse(document.getElementById("data").textContent);
const [LOST, LABEL, INSTANCES, CALLERS, LINES, DETAILS] = [0, 1, 2, 3, 4, 5];
const TOP = -1;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number) => number.toLocaleString("en-US");
const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
const lostText = (number) => `${data.exact ? "" : "≤ "}${count(number)} invalidated`;
const dim = (...parts) => element("span", { className: "sc-dim" }, " ", ...parts);
const linkButton = (text, onclick) => element("button", { className: "link", onclick }, text);

const savedIn = (step) => (step.set ??= new Set(step.saved));

// Where the browser keeps the clipboard from a page, the address bar still gets the link.
function copyButton(target) {
  const button = linkButton("copy link", async (event) => {
    event.preventDefault();
    history.replaceState(null, "", withQuery(target));
    button.textContent = await (navigator.clipboard?.writeText(location.href) ?? Promise.reject()).then(() => "copied", () => "it is in the address bar");
    setTimeout(() => (button.textContent = "copy link"), 2000);
  });
  button.classList.add("copy");
  return button;
}

const listOf = (group, node) => (node === TOP ? group.calls : data.nodes[node][CALLERS]);
const nodesIn = (list) => Array.from({ length: data.lists[list][1] - data.lists[list][0] }, (_, position) => data.lists[list][0] + position);
const lostOf = (group, node) => (node === TOP ? group.lost : data.nodes[node][LOST]);

// The node at the end of a path, or undefined if there is none.
function nodeAt(group, path) {
  let node = TOP;
  for (const position of path) {
    const [first, end] = data.lists[listOf(group, node)];
    if (!(first + position < end)) return undefined;
    node = first + position;
  }
  return node;
}

const labelOf = (group, node) => (node === TOP ? `${group.rank ?? group.id}. ${group.title}` : data.texts[data.nodes[node][LABEL]]);
const signatureOf = (instance) => data.texts[data.instances[instance][0]];

// The lines of a passage, each with its `role`, its `parts`, and what stands at its far `end`.
function linesOf(passage) {
  return data.passages[passage].map((number) => {
    const [role, ...texts] = data.lines[number].map((text) => data.texts[text]);
    const [end, ...parts] = Array.from({ length: texts.length / 2 }, (_, at) => ({ text: texts[2 * at], role: texts[2 * at + 1] }));
    return { role, parts, end };
  });
}

const plainText = (passage) => linesOf(passage).map(({ parts, end }) => `${parts.map(({ text }) => text).join("")} ${end.text}`).join(" ");
