// Searching all that the page shows. A line matches if it has the whole query.

// A signature is the same with or without its modules, its arguments' names and its spaces.
const bare = (text) => text.replace(/\b[A-Z]\w*\.:?|\w+(?=::)|\s+/g, "").toLowerCase();

function hasInOrder(text, parts) {
  let at = 0;
  return parts.every((part) => (at = text.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
}

class Search {
  constructor(query) {
    this.step = data.steps.find(({ id }) => query === `saved-by:${id}`);
    const wanted = query.replace(/^.*?(MethodInstance|CodeInstance for MethodInstance) for /, "");
    const words = this.step ? [] : [...new Set(wanted.toLowerCase().split(/\s+/).filter(Boolean))].slice(0, 60);
    const parts = /\(.*::/.test(wanted) && wanted.split("…").map(bare);
    this.has = this.step ? () => false : parts ? (text) => hasInOrder(bare(text), parts) : (text) => {
      const lower = text.toLowerCase();
      return words.every((word) => lower.includes(word));
    };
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
