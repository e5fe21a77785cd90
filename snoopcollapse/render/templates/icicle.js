// The icicle chart. It draws only the cells that are wide enough to see, a few rows deep.
const ROW = 26;
const ROWS = 8;
const NARROWEST = 3;
const icicle = document.getElementById("icicle");
let zoomed = null; // { group, node }, or null for all groups

function above({ group, node }) {
  return node === TOP ? null : { group, node: group.nodes[node][PARENT] };
}

function zoom(target) {
  zoomed = target;
  draw();
  icicle.firstChild?.focus({ preventScroll: true });
}

function drawCell(group, node, left, width, row) {
  const pixels = width * icicle.span;
  if (pixels < NARROWEST || row >= ROWS) return 0;
  const label = labelOf(group, node);
  const title = `${label} · ${lostText(lostOf(group, node))}`;
  const cell = element("button", { className: group.rank % 2 ? "odd" : "even", title, ariaLabel: title, tabIndex: -1 }, pixels > 36 ? label : "");
  Object.assign(cell.style, { left: `${left * 100}%`, width: `${width * 100}%`, top: `${row * ROW}px` });
  cell.place = { row, left, width };
  cell.onclick = () => zoom(zoomed && row === 0 ? above(zoomed) : { group, node });
  icicle.append(cell);
  let rows = row + 1;
  for (const child of childrenOf(group, node)) {
    const share = (width * lostOf(group, child)) / lostOf(group, node);
    rows = Math.max(rows, drawCell(group, child, left, share || 0, row + 1));
    left += share || 0;
  }
  return rows;
}

function drawTrail() {
  const steps = [];
  for (let step = zoomed; step; step = above(step)) steps.unshift(step);
  const trail = document.getElementById("trail");
  trail.replaceChildren(zoomed ? linkButton("All groups", () => zoom(null)) : "All groups");
  const shown = steps.length > 6 ? [steps[0], ...steps.slice(-5)] : steps;
  for (const step of shown) trail.append(" › ", linkButton(labelOf(step.group, step.node), () => zoom(step)));
  if (zoomed) trail.append(" · ", element("a", { href: `#group-${zoomed.group.id}` }, "open its tree"));
}

function draw() {
  icicle.replaceChildren();
  icicle.span = icicle.clientWidth;
  const tops = zoomed ? [zoomed] : data.groups.map((group) => ({ group, node: TOP }));
  const total = tops.reduce((sum, { group, node }) => sum + lostOf(group, node), 0);
  let [left, rows] = [0, 0];
  for (const { group, node } of tops) {
    const width = lostOf(group, node) / total;
    rows = Math.max(rows, drawCell(group, node, left, width, 0));
    left += width;
  }
  icicle.style.height = `${rows * ROW}px`;
  if (icicle.firstChild) icicle.firstChild.tabIndex = 0;
  drawTrail();
}

// The chart is one tab stop; arrow keys move inside it.
icicle.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && zoomed) return zoom(above(zoomed));
  const { row, left, width } = event.target.place;
  const inRow = (wanted) => [...icicle.children].filter((cell) => cell.place.row === wanted);
  const nudge = 1e-9;
  const next = {
    ArrowRight: () => inRow(row).find((cell) => cell.place.left > left),
    ArrowLeft: () => inRow(row).findLast((cell) => cell.place.left < left),
    ArrowUp: () => inRow(row - 1).findLast((cell) => cell.place.left <= left + nudge),
    ArrowDown: () => inRow(row + 1).find((cell) => cell.place.left >= left - nudge && cell.place.left < left + width - nudge),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next()?.focus();
});
window.addEventListener("resize", () => icicle.clientWidth !== icicle.span && draw());
draw();
