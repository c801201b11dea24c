// Choosing one of the page's names, by typing a part of it or by clicking it in a sentence.

const MOST_OPTIONS = 8;
const [names, data] = ["names", "data"].map((id) => JSON.parse(document.getElementById(id).textContent));
const foldedNames = names.map(folded);
const answer = document.getElementById("answer");

/** The positions of the names that match: an exact match first, then those that start alike. */
function namesMatching(query) {
  const [matches, start] = [matcher(query), folded(query.trim())];
  // Namesakes are told apart in brackets, and "eggs" means "Eggs (category)" as much as "Eggs".
  const isExact = (name) => name === start || name.startsWith(`${start} (`);
  const closeness = (at) => isExact(foldedNames[at]) + foldedNames[at].startsWith(start);
  const found = [...names.keys()].filter((at) => matches(foldedNames[at]));
  return found.sort((a, b) => closeness(b) - closeness(a));
}

/**
 * Give an input a list of the names that match it.
 * `choose` takes a name's position, and `describe` gives the words that stand beside it.
 */
function picker(input, { choose, describe, allowed = () => true }) {
  const list = element("ul", { id: `${input.id}-options`, role: "listbox" });
  let [options, active] = [[], 0];

  function show(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    input.setAttribute("aria-activedescendant", open && options.length ? `${list.id}-${active}` : "");
    const lines = options.map((at, place) => {
      const attributes = { id: `${list.id}-${place}`, role: "option", "aria-selected": place === active };
      return element("li", { ...attributes, click: () => take(at) }, names[at], element("small", {}, describe(at)));
    });
    list.replaceChildren(...(lines.length ? lines : [element("li", {}, data.no_match)]));
  }

  function suggest() {
    [options, active] = [namesMatching(input.value).filter(allowed).slice(0, MOST_OPTIONS), 0];
    show(true);
  }

  function take(at) {
    show(false);
    choose(at);
  }

  input.addEventListener("input", suggest);
  input.addEventListener("click", suggest);
  input.addEventListener("blur", () => show(false));
  // Pressing on the list must not take the focus, or it would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && list.hidden) suggest();
    else if (move && options.length) {
      active = (active + move + options.length) % options.length;
      show(true);
    } else if (event.key === "Enter" && !list.hidden && options.length) take(options[active]);
    else if (event.key === "Escape" && !list.hidden) show(false);
    else return;
    event.preventDefault();
  });
  const attributes = { role: "combobox", autocomplete: "off", "aria-autocomplete": "list", "aria-controls": list.id };
  Object.entries(attributes).forEach(([name, value]) => input.setAttribute(name, value));
  input.after(list);
  show(false);
}

/** A name as a button that chooses it. */
function choice(at, choose, text = names[at]) {
  const click = () => {
    choose(at);
    answer.parentElement.scrollIntoView({ block: "start" });
  };
  return element("button", { type: "button", class: "choice", click }, text);
}

/** The first few of a list as elements, and then a button that adds the rest. */
function firstFew(list, most, draw) {
  if (list.length <= most + 1) return list.map(draw);
  const click = (event) => event.target.replaceWith(...list.slice(most).map(draw));
  const rest = element("button", { type: "button", click }, `Show ${whole(list.length - most)} more`);
  return [...list.slice(0, most).map(draw), rest];
}

/** Let the names in the headlines be chosen too. */
function chooseFromHeadlines(choose) {
  for (const name of document.querySelectorAll("b.name")) {
    const at = names.indexOf(name.textContent);
    if (at < 0) continue;
    Object.assign(name, { role: "button", tabIndex: 0, onclick: () => choice(at, choose).click() });
    name.addEventListener("keydown", (event) => event.key === "Enter" && name.click());
  }
}
