// The board's two pickers. pages/board.py says what `data` holds.

const FIRST_NAMES = 24;
const inputs = { first: document.getElementById("first"), second: document.getElementById("second") };
const labels = data.labels.map(([label, board, place, best, worst, littleKnown, strength]) => {
  return { label, board: data.boards[board], place, best, worst, littleKnown, strength };
});
const chosen = (which) => names.indexOf(state.get(which));
const chooser = (which) => (at) => state.set({ [which]: names[at] }, { step: true });

/** What the data say of two labels of one board. The record is that of the higher one. */
function pairOf(a, b) {
  const { board } = labels[a];
  const [i, j] = [Math.min(a, b) - board.first, Math.max(a, b) - board.first];
  const at = (j * (j - 1)) / 2 + i;
  return { verdict: board.verdicts[at], needed: board.needed[at], record: board.records[at] };
}

function placeWords({ label, place, best, worst, littleKnown }) {
  if (littleKnown) return `Too little is known of ${label} to place it.`;
  if (best === worst) return `${label} is surely in place ${place}.`;
  return `${label} is in place ${place}, and could hold any place from ${best} to ${worst}.`;
}

function around(at) {
  const { label, board } = labels[at];
  const others = Array.from({ length: board.size }, (_, i) => board.first + i).filter((other) => other !== at);
  const having = (letters) => others.filter((other) => letters.includes(pairOf(at, other).verdict));
  const [sure, here, open] = [having("s"), having("g"), having("ufn")];
  const isUnknown = (other) => labels[at].littleKnown || labels[other].littleKnown;
  const onlyHere = `for just these ${data.units}`;
  const lists = [
    [`Surely above ${label}`, sure.filter((other) => other < at), true],
    [`Above it, ${onlyHere}`, here.filter((other) => other < at)],
    ["Cannot be told apart from it", open.filter((other) => !isUnknown(other))],
    [`Below it, ${onlyHere}`, here.filter((other) => other > at)],
    [`Surely below ${label}`, sure.filter((other) => other > at), true],
    ["Too little is known to compare", open.filter(isUnknown)],
  ];
  const placed = ({ place, label, littleKnown }) => (littleKnown ? label : `${place}. ${label}`);
  const chip = (other) => choice(other, chooser("second"), placed(labels[other]));
  const sections = lists
    .filter(([, list, always]) => always || list.length)
    .map(([heading, list]) => {
      const title = element("h3", {}, heading, element("small", {}, whole(list.length)));
      const chips = list.length ? firstFew(list, FIRST_NAMES, chip) : "None.";
      return element("section", {}, title, element("div", { class: "chips" }, chips));
    });
  return [element("p", { class: "verdict" }, element("b", {}, placeWords(labels[at]))), ...sections];
}

function verdictWords(verdict, high, low) {
  return {
    s: `${high} is surely above ${low}.`,
    g: `${high} is above ${low} for just these ${data.units}, but is not shown to be so in general.`,
    u: `${high} stands higher than ${low}, but the data do not settle which is better.`,
    f: `There is too little evidence to compare ${high} and ${low}.`,
    n: `No chain of games links ${high} and ${low}, so they cannot be compared.`,
  }[verdict];
}

function recordWords(record, high, low) {
  if (!record) return data.mean_of ? "They were never measured on the same item." : "They have never met.";
  const [wins, ties, losses] = record;
  const [noun, verb] = data.mean_of ? ["item", "did better on"] : ["game", "won"];
  const tied = ties ? `, with ${counted(ties, "tie")}` : "";
  return `Of the ${counted(wins + ties + losses, noun)} between them, ${high} ${verb} ${whole(wins)} and ${low} ${whole(losses)}${tied}.`;
}

function settleWords({ verdict, needed }) {
  if (verdict === "s") return "";
  if (verdict === "n") return "Games between their two sets would link them.";
  if (!data.needed) return "";
  if (!needed) return verdict === "f" ? "More evidence on each must come first." : "At the present gap, no likely amount of further data would settle it.";
  return `If the present gap held, about ${whole(needed)} more ${data.needed} would settle it.`;
}

function between(a, b) {
  if (a === b) return [element("p", {}, "Choose two different ones.")];
  if (labels[a].board !== labels[b].board) return [element("p", {}, "These two are on different boards.")];
  const [high, low] = [labels[Math.min(a, b)], labels[Math.max(a, b)]];
  const pair = pairOf(a, b);
  const means = data.mean_of && `Their mean ${data.mean_of} is ${high.strength} against ${low.strength}.`;
  const details = [means, recordWords(pair.record, high.label, low.label), settleWords(pair)];
  return [
    element("p", { class: "verdict" }, element("b", {}, verdictWords(pair.verdict, high.label, low.label))),
    ...details.filter(Boolean).map((text) => element("p", {}, text)),
    element("p", { class: "key" }, `${placeWords(high)} ${placeWords(low)}`),
  ];
}

let drawn = "";
state.watch(() => {
  const picked = ["first", "second"].map(chosen);
  for (const [which, input] of Object.entries(inputs)) input.value = state.get(which);
  if (drawn === String(picked)) return;
  drawn = String(picked);
  const known = picked.filter((at) => at >= 0);
  answer.replaceChildren(...(known.length === 2 ? between(...known) : known.flatMap(around)));
});

for (const [which, input] of Object.entries(inputs)) {
  // Typing over a chosen name is a step, so that Back returns to that name.
  input.addEventListener("input", () => state.set({ [which]: input.value }, { step: chosen(which) >= 0 }));
  const allowed = (at) => which === "first" || chosen("first") < 0 || (at !== chosen("first") && labels[at].board === labels[chosen("first")].board);
  const describe = (at) => (labels[at].littleKnown ? "too little is known" : `place ${labels[at].place}`);
  picker(input, { choose: chooser(which), describe, allowed });
}
chooseFromHeadlines((at) => state.set({ first: names[at], second: "" }, { step: true }));
