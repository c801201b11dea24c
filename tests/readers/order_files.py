"""One set of baskets, saved in the ways that lead a reader astray. Each kind has two spellings."""

import csv
import io
import json
import random

GOODS = ["Apple", "Bun", "Cocoa", "Dates", "Eggs", "Figs", "Gin", "Ham", "Ice"]
_rng = random.Random(5)
BASKETS = [_rng.sample(GOODS, _rng.choice([1, 2, 2, 3, 3, 4, 5])) for _ in range(48)]
LINES = [
    (order, place, item)
    for order, basket in enumerate(BASKETS)
    for place, item in enumerate(basket)
]


def text(rows, delimiter=","):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return content.getvalue()


def lines(header, row, delimiter=","):
    """A row for each line, from its order's number, its place in the order, and its item."""
    return text(
        [*([header.split(",")] if header else []), *(row(*line) for line in LINES)], delimiter
    )


def baskets(header, row, delimiter=","):
    """A row for each basket, from its number and its items."""
    rows = (row(*numbered) for numbered in enumerate(BASKETS))
    return text([*([header.split(",")] if header else []), *rows], delimiter)


def some(order, place, most=3):
    return random.Random(100 * order + place).randint(1, most)


def price(item):
    return f"{1.25 + GOODS.index(item) * 0.7:.2f}"


def by_item(corner, column, marks):
    rows = ([item, *(marks[item in basket] for basket in BASKETS)] for item in GOODS)
    return text([[corner, *map(column.format, range(1, len(BASKETS) + 1))], *rows])


def markdown(header, rule, row):
    return "\n".join([header, rule, *(row.format(o, item) for o, _, item in LINES)]) + "\n"


def with_lines_at(content, *inserted):
    rows = content.splitlines()
    for at, line in inserted:
        rows.insert(at, line)
    return "\n".join(rows) + "\n"


RAGGED = baskets("", lambda _, items: items)
PADDED = baskets("item1,item2,item3,item4,item5", lambda _, b: b + [""] * (5 - len(b)))
ROW = {line: number for number, line in enumerate(LINES)}

KINDS = {
    "short rows": [
        (
            lines(
                "sku,bill,gift,remark", lambda o, p, i: [i, o, *["yes", "rush"][: some(o, p) - 1]]
            ),
            "",
        ),
        (
            lines(
                "Beleg,Ware,Menge,Notiz", lambda o, p, i: [o, i, 2, *["eilig"] * (o % 7 == 3)], ";"
            ),
            "--id Beleg --item Ware",
        ),
    ],
    "lists of options": [
        (
            lines(
                "extras,dish,check",
                lambda o, p, i: [str(["salt", "oil", "ice"][: some(o, p)]), i, o],
            ),
            "",
        ),
        (
            lines(
                "n,wat,hoe", lambda o, p, i: [f"K{o}", i, "{" + "a,b,c"[: 2 * some(o, p) - 1] + "}"]
            ),
            "",
        ),
    ],
    "numbers that start again": [
        (
            lines(
                "bon,ware,tag", lambda o, _, i: [o % 16 + 1, i, f"{o // 16 + 1:02}.05.2024"], ";"
            ),
            "",
        ),
        (
            lines("article,till,slip", lambda o, _, i: [i, "ABCD"[o // 12], f"R{o % 12 + 101}"]),
            "--id slip --item article",
        ),
    ],
    "rounded ids": [
        (
            lines(
                "Zeit,Artikel,Nr",
                lambda o, _, i: [f"03.04.2024 {8 + o // 6}:{o % 6}0", i, f"4,5{o // 9}12E+13"],
                ";",
            ),
            "--id Nr --item Artikel",
        ),
        (lines("sku,invoice,ref", lambda o, _, i: [i, f"9.9100{o // 8}E+15", f"W{o:03}"]), ""),
    ],
    "quantities in names": [
        (
            baskets(
                "cart,no",
                lambda o, b: ["; ".join(f"{i} x{some(o, p)}" for p, i in enumerate(b)), o],
            ),
            "--item cart --separator ;",
        ),
        (
            baskets(
                "",
                lambda o, b: [f"{some(o, p)} x {i}".removeprefix("1 x ") for p, i in enumerate(b)],
            ),
            "",
        ),
    ],
    "objects in a cell": [
        (
            baskets(
                "basket,ref", lambda o, b: [str([{"n": 2, "title": i, "tax": "A"} for i in b]), o]
            ),
            "",
        ),
        (
            baskets(
                "nr,inhalt", lambda o, b: [o, json.dumps({i: some(o, p) for p, i in enumerate(b)})]
            ),
            "--item inhalt",
        ),
    ],
    "nested lists": [
        (baskets("parcels,n", lambda o, b: [str([b[:1], [b[1:]]]), o]), "--item parcels"),
        (baskets("n,x", lambda o, b: [o, str([(i, some(o, p)) for p, i in enumerate(b)])]), ""),
    ],
    "items in rows": [
        (by_item("gene", "TCGA-{:02}", "01"), ""),
        (by_item("", "Korb {}", ["FALSE", "TRUE"]), "--layout onehot"),
    ],
    "a name before the items": [
        (baskets("", lambda o, b: [7000 + 3 * o, *b], "\t"), ""),
        (
            baskets(
                "", lambda o, b: [f"u{o}x", f"2024-01-{o % 28 + 1:02}", *b, *[""] * (5 - len(b))]
            ),
            "",
        ),
    ],
    "markdown": [
        (markdown("sku | cart", ":-- | --:", "{1} | {0}"), "--id cart --item sku"),
        ("```\n" + markdown("|bill|item|", "|:-:|:-:|", "|B{0}|{1}|") + "```\n", ""),
    ],
    "ids on first lines": [
        (
            lines(
                "item,invoice,client",
                lambda o, p, i: [i, *(["", ""] if p else [f"F-{o}", f"c{o % 5}"])],
            ),
            "",
        ),
        (lines("a,b", lambda o, p, i: ["" if p else 90 - o, i], ";"), "--id a --item b"),
    ],
    "line numbers": [
        (lines("item_no,article,doc", lambda o, p, i: [10 * (p + 1), i, 880 + o]), ""),
        (lines("", lambda o, p, i: [p, f"A{o}", i, price(i)]), ""),
    ],
    "row numbers": [
        (lines("transaction_id,name,visit", lambda o, p, i: [ROW[o, p, i], i, f"V{o}"]), ""),
        (lines(",was,wer,welcher", lambda o, p, i: [ROW[o, p, i], i, f"K{o % 6}", 300 + o]), ""),
    ],
    "mutations": [
        (
            lines(
                "pos,sample_id,effect,gene,entrez_id",
                lambda o, p, i: [
                    9001 * ROW[o, p, i],
                    f"P{o}",
                    "xyz"[some(o, p) - 1],
                    i,
                    50 + GOODS.index(i),
                ],
                "\t",
            ),
            "",
        ),
        (
            lines(
                "Gen,Typ,Fall",
                lambda o, p, i: [i, ["SNP", "DEL", "INS"][some(o, p) - 1], f"LU-{o:03}"],
            ),
            "",
        ),
    ],
    "brackets beside a separator": [
        (baskets("n,items", lambda o, b: [o, f"[{', '.join(b)}]"]), "--item items --separator ,"),
        (baskets("x,n", lambda o, b: ["{" + "|".join(b) + "}", o]), "--item x --separator |"),
    ],
    "a header above ragged rows": [
        ('"","V1","V2","V3","V4","V5"\n' + baskets("", lambda o, b: [o + 1, *b]), "--id 1"),
        (baskets("tid,items", lambda o, b: [f"T{o}", *b]), "--id 1"),
    ],
    "further kin": [
        (baskets("", lambda o, b: [*b, f"case-{o}"]), ""),
        (baskets("", lambda o, b: [f"{o // 4 + 1:02}.05.2024", *b], ";"), ""),
        (baskets("Ware 1,Ware 2,Ware 3,Ware 4,Ware 5", lambda _, b: b + [""] * (5 - len(b))), ""),
        (baskets("V1,V2,V3,V4,V5,ref", lambda o, b: [*b, *[""] * (5 - len(b)), f"r{o}"]), ""),
        (baskets("nr,waren", lambda o, b: [o, " | ".join(b)]), "--id nr --item waren"),
        (
            baskets(
                "nr,pvm,x",
                lambda o, b: [
                    o,
                    "1.2.2024",
                    ", ".join(f"{i} ({some(o, p)})" for p, i in enumerate(b)),
                ],
            ),
            "",
        ),
        (
            lines(
                "pvm,nro,x",
                lambda o, p, i: [*(["", ""] if p else [f"{o // 16 + 1}.5.2024", o % 16]), i],
            ),
            "",
        ),
        (by_item("sku", "{}00", "01"), ""),
        (
            baskets(
                "client,sku1,sku2,sku3,sku4,sku5,note",
                lambda o, b: [f"c{o % 5}", *b, *[""] * (5 - len(b)), "ok"],
            ),
            "",
        ),
        (
            "Sale,,Money,\n"
            + lines("day,no,what,paid", lambda o, _, i: [45717 + o // 9, o, i, price(i)]),
            "",
        ),
        (baskets("", lambda o, b: [f"{some(o, p)}×\u00a0{i}" for p, i in enumerate(b)]), ""),
    ],
    "an order in each row": [
        (baskets("order,products", lambda o, b: [o, " & ".join(b)]), ""),
        (
            baskets(
                ",".join(["order", "date", *GOODS]),
                lambda o, b: [
                    o,
                    f"{o % 28 + 1}.5.2024",
                    *(some(o, 0) if g in b else "" for g in GOODS),
                ],
            ),
            "",
        ),
        (baskets("order,paid,skus", lambda o, b: [o, o * 1.5, " ".join(b)]), ""),
        (
            baskets(
                "order," + ",".join(f"Item {n} Name,Item {n} Qty" for n in range(1, 6)),
                lambda o, b: [o, *(c for i in b for c in (i, 1)), *["", ""] * (5 - len(b))],
            ),
            "",
        ),
        (
            baskets(
                ",".join(["order", "total", "payment", *GOODS]),
                lambda o, b: [o, o * 1.5, f"card {o % 20}", *(int(g in b) for g in GOODS)],
            ),
            "",
        ),
    ],
    "lines that are no baskets": [
        (with_lines_at(RAGGED, (1, "# Exported 2025-03-01"), (30, "# Page 2")), ""),
        (with_lines_at(PADDED, (25, PADDED.splitlines()[0])), ""),
        (f"```csv\n{RAGGED}```\n", ""),
    ],
}
