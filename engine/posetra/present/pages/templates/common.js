// What the parts of a page share. Text enters the page only as text nodes, never as HTML.

/** A new element. Children are elements or text, and empty ones are skipped. */
function element(tag, attributes = {}, ...children) {
  const made = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

/** Text without case or accents, so that "curacao" finds "Curaçao". */
function folded(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  return bare.replace(/[øłđıßæœ]/g, (letter) => PLAIN_LETTERS[letter]);
}

/** A test of folded texts: whether they hold every word of the query. */
function matcher(query) {
  const words = folded(query).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

const whole = (value) => Math.round(value).toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

// What the reader has chosen is kept in the address, so that Back, reloading and a copied link
// all bring it back. Each part of the page draws itself from it.
const state = {
  values: new URLSearchParams(location.hash.slice(1)),
  watchers: [],
  get: (name) => state.values.get(name) ?? "",

  /** Change some values. A step is a change that Back undoes. */
  set(changes, { step = false } = {}) {
    clearTimeout(state.pending);
    const record = (method) => history[method](null, "", `#${state.values}`);
    if (step) record("replaceState");
    for (const [name, value] of Object.entries(changes)) {
      if (value === "") state.values.delete(name);
      else state.values.set(name, value);
    }
    // Browsers ration changes of address, so typing is recorded once it pauses.
    if (step) record("pushState");
    else state.pending = setTimeout(() => record("replaceState"), 100);
    state.watchers.forEach((draw) => draw());
  },

  watch(draw) {
    state.watchers.push(draw);
    draw();
  },
};

addEventListener("popstate", () => {
  clearTimeout(state.pending);
  state.values = new URLSearchParams(location.hash.slice(1));
  state.watchers.forEach((draw) => draw());
});
