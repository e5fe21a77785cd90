// Searching all that the page shows. A group matches if each word is somewhere in it; a line, if it has any of the words.

// Each word is a bit, so what a whole tree holds is one number.
class Search {
  constructor(query) {
    this.words = [...new Set(query.toLowerCase().split(/\s+/).filter(Boolean))].slice(0, 30);
    this.pattern = new RegExp(`(${this.words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|")})`, "i");
    this.all = 2 ** this.words.length - 1;
    this.signatures = data.signatures.map((text) => this.bits(text));
    this.causes = data.causes.map((cause) => this.bits(cause.join(" ")));
    const methods = data.methods.map((method) => this.bits(method.join(" ")));
    this.shown = data.nodes.map(([, method], node) => (methods[method] ?? 0) | this.bits(data.labels[node] ?? ""));
    this.sites = data.nodes.map((_, node) => this.bits((data.sites[node] ?? []).flat().join(" ")));
    this.own = data.nodes.map(({ [INSTANCES]: instances }, node) =>
      instances.reduce((bits, index) => bits | this.signatures[index], this.shown[node] | this.sites[node]));
    this.lists = new Map();
    this.budget = OPENED_BY_SEARCH;
  }

  bits(text) {
    const lower = text.toLowerCase();
    return this.words.reduce((bits, word, position) => (lower.includes(word) ? bits | (1 << position) : bits), 0);
  }

  // The words in a list's nodes and all below them, and how many of those nodes match. A chain may be too deep for recursion.
  below(top) {
    const pending = [top];
    while (!this.lists.has(top)) {
      const nodes = nodesIn(pending.at(-1));
      const unknown = nodes.map((node) => data.nodes[node][CALLERS]).filter((list) => !this.lists.has(list));
      if (unknown.length) {
        new Set(unknown).forEach((list) => pending.push(list));
        continue;
      }
      const total = { bits: 0, matches: 0 };
      for (const node of nodes) {
        const { bits, matches } = this.lists.get(data.nodes[node][CALLERS]);
        total.bits |= bits | this.own[node];
        total.matches += matches + Boolean(this.own[node]);
      }
      this.lists.set(pending.pop(), total);
    }
    return this.lists.get(top);
  }

  // How many lines of a group match: 0 unless it has every word.
  matchesIn(group) {
    const heading = this.bits(`${labelOf(group, TOP)} ${group.facts} id ${group.id}`);
    const causes = [...group.causes, ...group.also].map((index) => this.causes[index]).filter(Boolean);
    const { bits, matches } = this.below(group.calls);
    return causes.reduce((all, each) => all | each, heading | bits) === this.all ? Boolean(heading) + causes.length + matches : 0;
  }

  marked(text) {
    return text.split(this.pattern).map((part, position) => (position % 2 ? element("mark", {}, part) : part));
  }

  // Opening everything could take minutes. What stays closed shows its count.
  mayOpen() {
    return this.budget-- > 0;
  }
}

const OPENED_BY_SEARCH = 1000;
