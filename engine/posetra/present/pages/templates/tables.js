// Sorting, filtering and saving. All three go by the text that the cells show.

const FIRST_ROWS = 20;
const MORE_ROWS = 100;
const NUMBER = /[-+]?(?:∞|\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)/.source;
const LEADING_NUMBER = new RegExp(`^(?:[!<>] )?(${NUMBER})`);
const PLAIN_NUMBER = new RegExp(`^(?:! )?(${NUMBER}%?)$`);
const RANGE = new RegExp(`^(${NUMBER}) to (${NUMBER})$`);
const collator = new Intl.Collator("en", { numeric: true });

/** The number with which a cell starts, or NaN. */
function leadingNumber(text) {
  return Number(LEADING_NUMBER.exec(text)?.[1].replaceAll(",", "").replace("∞", "Infinity"));
}

/** The rows by one column. Empty cells come last in either direction. */
function sorted(rows, column, sign) {
  const filled = rows.filter((row) => row.cells[column] !== "");
  const numbers = new Map(filled.map((row) => [row, leadingNumber(row.cells[column])]));
  const byText = (a, b) => collator.compare(a.cells[column], b.cells[column]);
  const byNumber = (a, b) => numbers.get(a) - numbers.get(b) || byText(a, b);
  const compare = [...numbers.values()].some(Number.isNaN) ? byText : byNumber;
  filled.sort((a, b) => sign * compare(a, b));
  return filled.concat(rows.filter((row) => row.cells[column] === ""));
}

/** A CSV field. An apostrophe keeps a spreadsheet from running a text as a formula. */
function csvField(text, isNumeric) {
  const number = isNumeric && !text.includes("∞") && PLAIN_NUMBER.exec(text);
  if (number) return number[1].replace(/[,+]/g, "");
  return `"${text.replace(/^(?=\s*[-=+@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
}

/** The rows as CSV. A column of ranges, such as "1.2 to 3.4", becomes two columns of numbers. */
function asCsv(headings, rows) {
  const columns = headings.flatMap((heading, at) => {
    const [name, isNumeric] = [heading.textContent, !heading.classList.contains("t")];
    const texts = rows.map((row) => row.cells[at]);
    const ends = texts.map((text) => RANGE.exec(text));
    if (!isNumeric || !ends.some(Boolean)) return [{ name, texts, isNumeric }];
    const end = (word, side) => ({
      name: `${name} ${word}`,
      texts: ends.map((found, row) => found?.[side] ?? texts[row]),
      isNumeric,
    });
    return [end("from", 1), end("to", 2)];
  });
  const lines = rows.map((_, at) => columns.map((c) => csvField(c.texts[at], c.isNumeric)));
  lines.unshift(columns.map((column) => csvField(column.name, false)));
  // The byte order mark tells Excel that the file is UTF-8.
  return `\ufeff${lines.map((fields) => `${fields.join(",")}\r\n`).join("")}`;
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Which rows the tables show. The shop's search puts its own test here once a name is chosen. */
let rowTest = () => {
  const matches = matcher(state.get("filter"));
  return (row) => matches(row.text);
};

function bringToLife(section) {
  const { name, total } = section.dataset;
  const [body, more] = [section.querySelector("tbody"), section.querySelector(".more")];
  const headings = [...section.querySelectorAll("th")];
  const rows = [...body.rows].map((line) => {
    const cells = [...line.cells].map((cell) => cell.textContent);
    const subjects = line.dataset.of?.split(" ").map(Number) ?? [];
    return { line, cells, subjects, text: folded(cells.join("\n")) };
  });
  const sortName = `sort-${name}`;
  let [ordered, order, matching, shown] = [rows, "", [], FIRST_ROWS];

  function show() {
    body.replaceChildren(...matching.slice(0, shown).map((row) => row.line));
    more.hidden = matching.length <= shown;
    const kind = matching.length < rows.length ? "matching row" : "row";
    let text = `${more.hidden ? "" : `${whole(shown)} of `}${counted(matching.length, kind)}.`;
    if (rows.length < total) text += ` The page holds ${whole(rows.length)} of ${whole(total)}.`;
    section.querySelector("output").textContent = text;
  }

  // The order is a column's number from 1, and is negative where it descends.
  function draw() {
    if (order !== state.get(sortName)) {
      order = state.get(sortName);
      const column = Math.abs(order) - 1;
      ordered = headings[column] ? sorted(rows, column, Math.sign(order)) : rows;
      headings.forEach((heading) => heading.removeAttribute("aria-sort"));
      headings[column]?.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    }
    matching = ordered.filter(rowTest());
    show();
  }

  headings.forEach((heading, column) => {
    const click = () => state.set({ [sortName]: Number(order) === column + 1 ? -order : column + 1 });
    heading.replaceChildren(element("button", { type: "button", click }, heading.textContent));
  });
  more.addEventListener("click", () => {
    shown += MORE_ROWS;
    show();
  });
  section.querySelector(".save").addEventListener("click", () => save(`${name}.csv`, asCsv(headings, matching)));
  state.watch(draw);
  section.classList.add("live");
}

document.querySelectorAll("section.rows").forEach(bringToLife);

const filter = document.getElementById("filter");
if (filter) {
  filter.addEventListener("input", () => state.set({ filter: filter.value }));
  state.watch(() => (filter.value = state.get("filter")));
}
