// The shop's search. pages/shop.py says what `data` holds.

const MOST_NEIGHBOURS = 12;
const FIRST_LINKS = 6;
const FIRST_EXPLAINED = 3;
const search = document.getElementById("search");
const links = data.links.map(([nodes, kind, count, flight, ladder, remark]) => {
  const expected = ladder.at(-1);
  return { nodes, kind, count, steps: data.flights[flight], ladder, remark, expected, times: count / Math.max(expected, 0.05) };
});

/** A name's position, and those of the ever wider groups that hold it. */
const lineage = (at) => (at < 0 ? [] : [at, ...lineage(data.parents[at])]);
const lineages = names.map((_, at) => lineage(at));
const isWithin = (node, group) => lineages[node].includes(group);
const linkCounts = names.map(() => 0);
for (const link of links.filter((link) => link.kind !== "explained")) {
  new Set(link.nodes.flatMap((node) => lineages[node])).forEach((at) => linkCounts[at]++);
}

const amount = (value) => (value >= 9.95 ? whole(value) : value.toFixed(1));
const times = (ratio) => `${ratio >= 2 ? amount(ratio) : ratio.toFixed(2)}×`;
const colour = (link) => (link.kind === "explained" ? "grey" : link.times > 1 ? "blue" : "orange");
const chosen = () => names.indexOf(state.get("about"));
const choose = (at) => state.set({ about: names[at], filter: "" }, { step: true });

/** From the count that chance gives, through each thing that was held fixed, to the real count. */
function ladder(link) {
  const counts = [...link.ladder, link.count];
  const cells = counts.flatMap((count, at) => {
    const isLast = at === link.ladder.length;
    const name = !isLast ? link.steps[at] : link.kind === "explained" ? "What is left" : "The link itself";
    const style = `width:${(100 * count) / Math.max(...counts)}%`;
    return [
      element("span", {}, isLast ? element("b", {}, name) : name),
      element("span", {}, at > 0 && times(count / Math.max(counts[at - 1], 0.05))),
      element("span", {}, element("i", { class: `bar ${isLast ? colour(link) : "grey"}`, style })),
      element("span", {}, isLast ? element("b", {}, whole(count)) : amount(count)),
    ];
  });
  return element("div", { class: "ladder" }, cells);
}

function ladderSentence(link) {
  const shared = `They share ${counted(link.count, data.noun)}`;
  if (link.ladder.length < 2 || !link.ladder[0]) return `${shared}, where ${amount(link.expected)} are expected.`;
  const [lift, held] = [link.count, link.expected].map((count) => times(count / link.ladder[0]));
  const rest = link.kind === "explained" ? "What is left is no sure link." : `The link itself is ${times(link.times)}.`;
  return `${shared}, a lift of ${lift}. Without any link it would be ${held}. ${rest}`;
}

function linkDetails(link, at, open) {
  const others = link.nodes.includes(at) ? link.nodes.filter((node) => node !== at) : link.nodes;
  const summary = element(
    "summary",
    {},
    element("span", {}, others.map((node) => names[node]).join(" + ")),
    element("small", {}, `${counted(link.count, data.noun)}, against ${amount(link.expected)}`),
    element("b", { class: colour(link) }, times(link.times)),
  );
  const details = element("details", { class: "link" }, summary);
  const fill = () => {
    const words = element("p", {}, `${ladderSentence(link)} ${link.remark ?? ""}`);
    const onward = element("p", { class: "chips" }, others.map((node) => choice(node, choose, `Go to ${names[node]}`)));
    details.append(element("div", {}, words, ladder(link), onward));
  };
  details.addEventListener("toggle", fill, { once: true });
  details.open = open;
  return details;
}

/** The chosen name, with a line to each of its surest partners. A thicker line is stronger. */
function neighbourhood(at, pairs) {
  const partners = new Map();
  for (const link of pairs) {
    const partner = link.nodes.find((node) => !isWithin(node, at));
    if (partner !== undefined && !partners.has(partner)) partners.set(partner, link);
  }
  const shown = [...partners].slice(0, MOST_NEIGHBOURS).sort((a, b) => b[1].times - a[1].times);
  if (shown.length < 2) return null;
  const middle = shown.length / 2;
  const lines = shown.map(([, link], place) => {
    const d = `M0 ${middle}C0.5 ${middle} 0.5 ${place + 0.5} 1 ${place + 0.5}`;
    const width = 1 + 2 * Math.min(Math.abs(Math.log(link.times)), 2.5);
    return element("path", { class: colour(link), d, "stroke-width": width });
  });
  const ends = shown.map(([partner, link]) =>
    element("li", {}, element("span", { class: colour(link) }, times(link.times)), choice(partner, choose)),
  );
  const frame = { viewBox: `0 0 1 ${shown.length}`, preserveAspectRatio: "none", "aria-hidden": true };
  const parts = [element("b", {}, names[at]), element("svg", frame, lines), element("ol", {}, ends)];
  return element("div", { class: "neighbourhood" }, parts);
}

function about(at) {
  const own = links.filter((link) => link.nodes.includes(at));
  const beneath = links.filter((link) => !link.nodes.includes(at) && link.nodes.some((node) => isWithin(node, at)));
  const isPair = (link) => link.nodes.length === 2 && link.kind !== "explained";
  const wider = lineages[at].slice(1).flatMap((group) => [", in ", choice(group, choose)]);
  const level = data.levels[data.level_of[at]];
  const parts = [
    element("h2", {}, names[at]),
    element("p", { class: "key" }, level[0].toUpperCase() + level.slice(1), wider, ". ", data.key),
    neighbourhood(at, (own.some(isPair) ? own : beneath).filter(isPair)),
  ];
  const ofKind = (list, kind) => list.filter((link) => link.kind === kind);
  const lists = Object.keys(data.kinds).map((kind) => {
    // Explained links are many, so those beneath a name are listed only if it has none of its own.
    const withBeneath = kind !== "explained" || !(at in data.explained_counts);
    return [kind, [...ofKind(own, kind), ...(withBeneath ? ofKind(beneath, kind) : [])]];
  });
  const filled = lists.filter(([, listed]) => listed.length);
  const sections = filled.map(([kind, listed], place) => section(at, kind, listed, place === 0));
  const advice = wider.length ? " Try the wider group that holds it." : "";
  const nothing = !linkCounts[at] && element("p", {}, `No sure link of it was found, which does not rule one out.${advice}`);
  return [...parts, nothing, ...sections].filter(Boolean);
}

/** The links of one kind. In the first section, the first link's ladder stands open. */
function section(at, kind, listed, isFirst) {
  const isExplained = kind === "explained";
  const total = isExplained ? data.explained_counts[at] : listed.length;
  const count = total > listed.length ? `${whole(listed.length)} of ${whole(total)}` : total && whole(total);
  const draw = (link) => linkDetails(link, at, isFirst && link === listed[0]);
  const details = firstFew(listed, isExplained ? FIRST_EXPLAINED : FIRST_LINKS, draw);
  return element("section", {}, element("h3", {}, data.kinds[kind], element("small", {}, count)), details);
}

const textTest = rowTest;
rowTest = () => {
  const at = chosen();
  if (at < 0) return textTest();
  return (row) => !row.subjects.length || row.subjects.some((node) => isWithin(node, at));
};

let drawn = -1;
state.watch(() => {
  const at = chosen();
  search.value = at < 0 ? state.get("filter") : names[at];
  if (at !== drawn) answer.replaceChildren(...(at < 0 ? [] : about(at)));
  drawn = at;
});
// Typing over a chosen name is a step, so that Back returns to that name.
search.addEventListener("input", () => state.set({ about: "", filter: search.value }, { step: drawn >= 0 }));
picker(search, { choose, describe: (at) => `${data.levels[data.level_of[at]]}, ${counted(linkCounts[at], "link")}` });
chooseFromHeadlines(choose);
// The tables were drawn before this script gave them its test.
state.watchers.forEach((draw) => draw());
