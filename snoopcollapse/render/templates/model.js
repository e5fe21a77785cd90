// The report's data, and the helpers that trees.js and icicle.js share.
// Text from Julia only ever reaches the page as text nodes and attribute values.
const data = JSON.parse(document.getElementById("data").textContent);
const [PARENT, LOST, METHOD, INSTANCES] = [0, 1, 2, 3];
const TOP = -1;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number) => number.toLocaleString("en-US");
const lostText = (number) => `${data.exact ? "" : "≤ "}${count(number)} lost`;
const dim = (text) => element("span", { className: "sc-dim" }, ` ${text}`);
const linkButton = (text, onclick) => element("button", { className: "link", onclick }, text);

function childrenOf(group, node) {
  if (!group.children) {
    group.children = new Map();
    group.nodes.forEach(([parent], index) => {
      if (!group.children.has(parent)) group.children.set(parent, []);
      group.children.get(parent).push(index);
    });
  }
  return group.children.get(node) ?? [];
}

function labelOf(group, node) {
  if (node === TOP) return `${group.rank}. ${group.title}`;
  if (node in group.labels) return group.labels[node];
  const { [METHOD]: method, [INSTANCES]: instances } = group.nodes[node];
  if (method === null) return data.signatures[instances[0]];
  return data.methods[method][0] + (instances.length > 1 ? ` ×${count(instances.length)}` : "");
}

const lostOf = (group, node) => (node === TOP ? group.lost : group.nodes[node][LOST]);
