// Searching all that the page shows. A line matches if it has the whole query.

// A signature is the same with or without its modules, its arguments' names and its spaces.
const bare = (text) => text.replace(/\b[A-Z]\w*\.:?|\w+(?=::)|\s+/g, "").toLowerCase();

function hasInOrder(text, parts) {
  let at = 0;
  return parts.every((part) => (at = text.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
}

// The names in a type or a call, without modules and Julia's wrappers: `Tuple{typeof(f), A{B}}` gives f, a and b.
const namesIn = (text) => text.replace(/\b[A-Z]\w*\.:?(?!jl\b)|\w+(?=::)|\b(Tuple|typeof)\b/g, " ").toLowerCase().match(/[^\s{}(),:;<…]+|<(?!:)/g) ?? [];

function hasNamesInOrder(text, names) {
  const lower = text.toLowerCase();
  if (!names.every((name) => lower.includes(name))) return false;
  const own = namesIn(text);
  let at = -1;
  return names.every((name) => (at = own.indexOf(name, at + 1)) >= 0);
}

// A word is the same with or without its modules, and a package's name with or without `.jl`.
function wordsOf(query) {
  const isPackage = (word) => data.names.some((name) => `${name}.jl`.toLowerCase() === word.toLowerCase());
  const words = query.split(/\s+/).filter(Boolean).map((word) => (isPackage(word) ? word.slice(0, -3) : word));
  return [...new Set(words.map((word) => (word.includes("::") ? bare(word) : word.toLowerCase())))].slice(0, 60);
}

// What says whether a line matches: a call as it is written, a type by its names, and anything else by its words.
function matcher(query, words) {
  if (/\(.*::/.test(query)) {
    const parts = query.split("…").map(bare);
    return (text) => hasInOrder(bare(text), parts);
  }
  const names = /\{|\btypeof\(/.test(query) ? namesIn(query) : [];
  if (names.length) return (text) => hasNamesInOrder(text, names);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word) || (word.includes("::") && bare(text).includes(word)));
  };
}

class Search {
  constructor(query) {
    this.step = data.steps.find(({ id }) => query === `saved-by:${id}`);
    const wanted = query.replace(/^.*?(MethodInstance|CodeInstance for MethodInstance) for /, "");
    const words = this.step ? [] : wordsOf(wanted);
    this.has = this.step ? () => false : matcher(wanted, words);
    this.pattern = words.length && new RegExp(`(${words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|")})`, "i");
    this.causes = data.causes.map((cause) => this.has(cause.join(" ")));
    this.saved = new Set(this.step?.saved);
    this.lines = new Map();
    this.lists = new Map();
  }

  // What matches in a node: its own line, which of its specializations, and whether a call site.
  line(node) {
    if (!this.lines.has(node)) {
      const { [METHOD]: method, [INSTANCES]: instances } = data.nodes[node];
      const shown = data.labels[node] ?? data.methods[method]?.join(" ") ?? "";
      const own = this.has(shown);
      const matching = instances.filter((index) => this.saved.has(index) || (!own && this.has(`${data.signatures[index]} ${shown}`)));
      const site = !own && (data.sites[node] ?? []).some((site) => this.has(`${site.join(" ")} ${shown}`));
      this.lines.set(node, { any: own || site || matching.length > 0, instances: matching, site });
    }
    return this.lines.get(node);
  }

  // How many nodes match in a list and below it. A chain may be too deep for recursion.
  below(top) {
    const pending = [top];
    while (!this.lists.has(top)) {
      const nodes = nodesIn(pending.at(-1));
      const unknown = nodes.map((node) => data.nodes[node][CALLERS]).filter((list) => !this.lists.has(list));
      if (unknown.length) new Set(unknown).forEach((list) => pending.push(list));
      else this.lists.set(pending.pop(), nodes.reduce((sum, node) => sum + this.within(node), 0));
    }
    return this.lists.get(top);
  }

  within(node) {
    return this.line(node).any + this.below(data.nodes[node][CALLERS]);
  }

  isHeading(group) {
    return this.has(`${labelOf(group, TOP)} ${group.facts} id ${group.id}`);
  }

  matchesIn(group) {
    return this.isHeading(group) + [...group.causes, ...group.also].filter((index) => this.causes[index]).length + this.below(group.calls);
  }

  marked(text) {
    return this.pattern ? text.split(this.pattern).map((part, position) => (position % 2 ? element("mark", {}, part) : part)) : [text];
  }
}

// A list opens by itself only if that shows few matches, or one way on. What stays closed shows its count.
const FEW = 8;
const opensAll = (counts) => counts.filter(Boolean).length === 1 || counts.reduce((sum, each) => sum + each, 0) <= FEW;
