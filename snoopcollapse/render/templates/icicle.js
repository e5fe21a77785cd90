// The icicle chart. It draws only the cells that are wide enough to see, a few rows deep.
const ROW = 26;
const ROWS = 8;
const NARROWEST = 3;
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact" });
const icicle = document.getElementById("icicle");
let zoomed = null; // { group, path }, or null for all groups
let drawn = null; // what the chart leaves out

const above = ({ group, path }) => (path.length ? { group, path: path.slice(0, -1) } : null);

// After zooming out, the cell that was left keeps the focus.
function zoom(target) {
  const from = zoomed;
  zoomed = target;
  draw();
  const isLeft = ({ place }) => from && place.row === (target ? 1 : 0) && place.group === from.group && String(place.path) === String(from.path);
  ([...icicle.children].find(isLeft) ?? icicle.firstChild)?.focus({ preventScroll: true });
}

function drawCell(group, node, path, left, width, row) {
  const pixels = width * icicle.span;
  if (!(pixels >= NARROWEST) || row >= ROWS) {
    if (lostOf(group, node) || node === TOP) drawn[node === TOP ? "groups" : row >= ROWS ? "deep" : "narrow"]++;
    return 0;
  }
  const label = labelOf(group, node);
  const title = `${label} · ${lostText(lostOf(group, node))}`;
  const figure = (pixels > 120 ? count : SHORT.format)(lostOf(group, node));
  const room = 7.5 * figure.length + 5; // the label goes only where the count leaves room
  const cell = element("button", { className: group.rank % 2 ? "odd" : "even", title, ariaLabel: title, tabIndex: -1 },
    pixels > room + 30 ? element("span", {}, label) : "", pixels > room ? element("b", {}, figure) : "");
  Object.assign(cell.style, { left: `${left * 100}%`, width: `${width * 100}%`, top: `${row * ROW}px` });
  cell.place = { row, left, width, group, path };
  cell.onclick = () => zoom(zoomed && row === 0 ? above(zoomed) : { group, path });
  icicle.append(cell);
  let rows = row + 1;
  for (const [position, child] of nodesIn(listOf(group, node)).entries()) {
    const share = (width * lostOf(group, child)) / lostOf(group, node);
    rows = Math.max(rows, drawCell(group, child, [...path, position], left, share || 0, row + 1));
    left += share || 0;
  }
  return rows;
}

function drawTrail() {
  const steps = [];
  for (let step = zoomed; step; step = above(step)) steps.unshift(step);
  const trail = document.getElementById("trail");
  trail.replaceChildren(zoomed ? linkButton("All groups", () => zoom(null)) : "All groups");
  const dropped = steps.length > 6 ? steps.slice(1, -5) : [];
  for (const step of steps) {
    const label = step === dropped.at(-1) ? `… ${counted(dropped.length, "level")}` : labelOf(step.group, nodeAt(step.group, step.path));
    if (!dropped.slice(0, -1).includes(step)) trail.append(" › ", linkButton(label, () => zoom(step)));
  }
  if (zoomed) trail.append(" · ", element("a", { href: [`#${zoomed.group.anchor}`, ...zoomed.path].join("/") }, "open its tree"));
}

function draw() {
  icicle.replaceChildren();
  icicle.span = icicle.clientWidth;
  const tops = zoomed ? [zoomed] : data.groups.map((group) => ({ group, path: [] }));
  const total = tops.reduce((sum, { group, path }) => sum + lostOf(group, nodeAt(group, path)), 0);
  let [left, rows] = [0, 0];
  drawn = { groups: 0, narrow: 0, deep: 0 };
  for (const { group, path } of tops) {
    const node = nodeAt(group, path);
    const width = lostOf(group, node) / total;
    rows = Math.max(rows, drawCell(group, node, path, left, width, 0));
    left += width;
  }
  icicle.style.height = `${rows * ROW}px`;
  if (icicle.firstChild) icicle.firstChild.tabIndex = 0;
  drawTrail();
  const missing = [
    drawn.groups && `${counted(drawn.groups, "group")} too narrow to draw, which the list below has`,
    drawn.narrow && `${counted(drawn.narrow, "narrow branch", "narrow branches")}`,
    drawn.deep && `${counted(drawn.deep, "branch", "branches")} below the last row`,
  ].filter(Boolean);
  document.getElementById("left-out").textContent = missing.length ? `Not drawn: ${missing.join("; ")}. Zoom in to see more.` : "";
}

// A zoom moves everything, so the second half of a double click would land on something else.
let began = null; // where the first half did
for (const type of ["mousedown", "click"]) {
  document.addEventListener(type, (event) => {
    if (event.detail <= 1) began = event.target.closest("#icicle, #trail");
    else if (began) event.preventDefault(), event.stopPropagation();
  }, true);
}

// The chart is one tab stop; arrow keys move inside it.
icicle.addEventListener("keydown", (event) => {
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
for (const part of [icicle, document.getElementById("trail")]) {
  part.addEventListener("keydown", (event) => event.key === "Escape" && zoomed && zoom(above(zoomed)));
}
window.addEventListener("resize", () => icicle.clientWidth !== icicle.span && draw());
draw();
