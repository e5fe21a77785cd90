// Searching all that the page shows. A row matches if it has every term of the query, in any order.
// A package's or a function's name alone finds just what `--package` or `--function` does.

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

// A query is split at the spaces that are in no brackets. A `where` stays with its type.
function termsOf(query) {
  const terms = [""];
  let depth = 0;
  for (const piece of query.replace(/ where /g, "\0").split(/(\s+)/)) {
    depth = Math.max(depth + piece.split(/[({]/).length - piece.split(/[)}]/).length, 0);
    if (depth === 0 && /^\s/.test(piece)) terms.push("");
    else terms[terms.length - 1] += piece;
  }
  return [...new Set(terms.filter(Boolean).map((term) => term.replaceAll("\0", " where ")))].slice(0, 60);
}

const escaped = (word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const packageNamed = (term, names) => names.find((name) => name.toLowerCase() === term.toLowerCase().replace(/\.jl$/, ""));

// A word begins where a word of the text does, or at a capital inside one: `dates` is not in "invalidates".
function hasWord(text, word) {
  const lower = text.toLowerCase();
  for (let at = lower.indexOf(word); at >= 0; at = lower.indexOf(word, at + 1)) {
    if (!/^\p{L}\p{Ll}$/u.test(text.slice(Math.max(at - 1, 0), at + 1))) return true;
  }
  return false;
}

// What says whether a text has a term: a call as it is written, a type by its names, and anything else as a word.
function matcher(term) {
  if (/\(.*::/.test(term)) return (text) => hasInOrder(bare(text), term.split("…").map(bare));
  const names = /\{|\btypeof\(/.test(term) ? namesIn(term) : [];
  if (names.length) return (text) => hasNamesInOrder(text, names);
  if (term.includes("::")) return (text) => bare(text).includes(bare(term));
  const word = (packageNamed(term, data.names) ?? term).toLowerCase();
  return (text) => hasWord(text, word);
}

class Term {
  constructor(term) {
    const functions = data.functions.map((names) => names.includes(term));
    // A function goes before a package whose name differs in its capitals.
    this.package = functions.includes(true) && !data.loaded.includes(term) ? undefined : packageNamed(term, data.loaded);
    this.functions = !this.package && functions.includes(true) && functions;
    this.isIn = matcher(term);
  }

  names(packages, functionNames) {
    return this.package ? packages.includes(this.package) : Boolean(this.functions && this.functions[functionNames]);
  }
}

class Search {
  constructor(query) {
    this.step = data.steps.find(({ id }) => query === `saved-by:${id}`);
    const words = this.step ? [] : termsOf(query.replace(/(CodeInstance for )?MethodInstance for /, ""));
    this.terms = words.map((word) => new Term(word));
    this.isName = this.terms.length === 1 && Boolean(this.terms[0].package || this.terms[0].functions);
    this.pattern = words.length && new RegExp(`(${words.map((word) => escaped(packageNamed(word, data.names) ?? word)).join("|")})`, "i");
    this.causes = data.causes.map(([signature, place, mark, ...owner]) => this.fits(() => `${signature} ${place} ${mark}`, ...owner));
    this.saved = new Set(this.step?.saved);
    this.lines = new Map();
    this.lists = new Map();
  }

  // Whether some text has every term.
  has(text) {
    return !this.step && this.terms.every((term) => term.isIn(text));
  }

  // The same for a method, which has its packages and its function's names too.
  fits(text, packages, functionNames) {
    return !this.step && this.terms.every((term) => term.names(packages, functionNames) || (!this.isName && term.isIn(text())));
  }

  // What matches in a node: its own lines, and which of its specializations.
  line(node) {
    if (!this.lines.has(node)) {
      const { [INSTANCES]: instances, [LINES]: lines, [DETAILS]: details } = data.nodes[node];
      const shown = this.step || this.isName ? "" : plainText(lines);
      const own = Boolean(shown) && this.has(shown);
      const matching = own ? [] : instances.filter((index) => {
        const [, packages, functionNames] = data.instances[index];
        return this.saved.has(index) || this.fits(() => `${signatureOf(index)} ${shown}`, packages.map((text) => data.texts[text]), functionNames);
      });
      // Patterns have the words of many signatures, so those are searched one by one.
      const isAdvice = ({ parts }) => !instances.length || parts.every(({ role }) => role !== "marked" && role !== "code") || parts[0].role === "file";
      const inDetails = Boolean(shown) && !own && linesOf(details).some((line) => isAdvice(line) && this.has(`${line.parts.map(({ text }) => text).join("")} ${shown}`));
      this.lines.set(node, { any: own || inDetails || matching.length > 0, instances: this.isName ? [] : matching, inDetails });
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
    return !this.isName && this.has(`${labelOf(group, TOP)} ${group.facts} id ${group.id}`);
  }

  matchesIn(group) {
    return this.isHeading(group) + [...group.causes, ...(this.isName ? [] : group.also)].filter((index) => this.causes[index]).length + this.below(group.calls);
  }

  marked(text) {
    return this.pattern ? text.split(this.pattern).map((part, position) => (position % 2 ? element("mark", {}, part) : part)) : [text];
  }
}

// A list opens by itself only if that shows few matches, or one way on. What stays closed shows its count.
const FEW = 8;
const opensAll = (counts) => counts.filter(Boolean).length === 1 || counts.reduce((sum, each) => sum + each, 0) <= FEW;
