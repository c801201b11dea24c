"""Mutates small files and reads them. Anything but a PosetraError is a failure.

``python tests/fuzzing.py SECONDS`` runs each parser for that long. The tests run a few rounds.
"""

import io
import itertools
import random
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import xlsxwriter

import posetra
from posetra.readers.edges import read_edges
from posetra.readers.transactions.targets import read_outcomes

T, R = posetra.read_transactions, posetra.read_rankings


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.csv"), text)
    return content.getvalue()


def with_mutated_sheet(content, rng):
    """A workbook whose archive is sound, so that the damage reaches the worksheet's parser."""
    source, changed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, mutated(part, rng) if name.endswith("sheet1.xml") else part)
    return changed.getvalue()


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["o", "i"])
        sheet.merge_range("A2:A3", 1)
        sheet.write_column("B2", ["tea", "=A2"])
    return content.getvalue()


LINES = {"id": "o", "item": "i"}
PARSERS = {
    "baskets": [
        ("a.csv", 'tea,jam\n"salt, coarse",rye,tea\n\nrye\n', T, {}),
        ("a.dat", "@ITEM=1=tea\n1 2 3 \n\n2 3\n", T, {}),
        ("a.csv", "# by hand\nT1,1,tea,jam\nT2,0,rye\nT3,1\n", T, {"id": 1, "weight": 2}),
        ("a.txt", "1 2\n3 4 5\n", T, {"sequences": True}),
        ("a.jsonl", '{"items": ["a", 1], "n": 2}\n{"items": [], "n": 1}\n', T, {}),
    ],
    "saved baskets": [
        ("a.txt", "# c\n1 2:9:4 5\n3:2:2\n", T, {}),
        ("a.txt", "% c\n1 -1 2 -1 -2\n<0> 3 -1 -2\n", T, {}),
        ("a.basket", "tea=2, jam\nrye=0.5\n", T, {}),
        ("a.csv", "n,item1,item2\n1,tea,\n2,tea,jam\n", T, {}),
        ("a.csv", ",0,1\n0,1,2.0\n1,3,\n", T, {"id": 1}),
        ("a.csv", "V1,V2\ntea,NA\ntea,jam\n", T, {"na_values": "NA,V2=jam"}),
        ("a.csv", "k,i\n1,['a' 'b\\n']\n2,\"{a,b}\"\n3,[1. 2.]\n", T, {"item": "i"}),
        ("a.csv", 'k,i\n1,"c(""a"", NA)"\n2,b\n', T, {"item": "i"}),
        (
            "a.arff",
            "@attribute a {t}\n@attribute b {0,1}\n@data\nt,1,{2} % c\n{1 1}\n?\t0\n",
            T,
            {},
        ),
        ("a.csv", "o,i,q,v\n1,a,1,2.5\n1,b,-1,3\n", T, LINES | {"quantity": "q", "value": "v"}),
    ],
    "containers": [
        ("a.zip", zipped("tea,jam\nrye\n"), T, {}),
        ("a.xlsx", workbook(), T, LINES),
        ("a.csv", "thé,jam\r\nrye\r\n".encode("utf-16"), T, {}),
        ("a.json", '[{"o": 1, "i": "a"}, {"o": null, "i": ["b"]}]', T, {}),
    ],
    "tables": [
        (
            "a.csv",
            "Title\n\no;i;n\n1;tea;2\n1;jam;2\n2;tea;1\n",
            T,
            {"id": "o", "item": "i", "weight": "n"},
        ),
        ("a.csv", "id,a,b,c\nx,1,0,1\ny,0,0,1\n", T, {}),
        ("a.csv", 'k,items\n1,"[""a"", ""b""]"\n2,"[\'c\']"\n', T, {"keep": "k"}),
        ("a.tsv", "a\tb\nx\ty\nx\tz\n", T, {"layout": "categorical"}),
        ("a.csv", "from,to\na,b\nb,c\n", read_edges, {}),
        ("a.txt", "g1 1\ng2 0\n", read_outcomes, {}),
    ],
    "rankings": [
        ("a.csv", 'x,k,r\n1.5,u,a>b=c\n2,v,"c>{a,b}; a>b"\n3,u,b>ac\n', R, {}),
        ("a.csv", "x;L1;L2;L3\n0,5;1;2;3\n1,5;3;1;2\n", R, {}),
        (
            "a.csv",
            "i,x,l,s\n1,5,a,0.5\n1,5,b,2\n2,6,a,1\n",
            R,
            {"id": "i", "label": "l", "score": "s"},
        ),
        ("a.csv", "x;p;q\n(kg);;\n1.200,5;a;b\n2 000;b;NA\nTotal;1;2\n", R, {"ranking": "p,q"}),
        ("a.csv", "i,winner,loser\n1,a,b\n1,b,c\n2,c,a\n", R, {"id": "i"}),
    ],
    "games": [
        ("a.csv", "a,b,w\nx,y,x\ny,z,b\nx,z,tie\n", R, {"sides": "a,b", "outcome": "w"}),
        (
            "a.csv",
            "a,b,c,p,q\nx,y,z,A,3\nz,x,y,x,y\n",
            R,
            {"sides": "a,b,c", "best": "p", "worst": "q"},
        ),
        ("a.csv", "a,b,p,q\nx,y,1,0\ny,z,2,2\n", R, {"sides": "a,b", "scores": "p,q"}),
        ("a.csv", "k,a,b\n1,0.5,DNF\n2,3,4\n", R, {"scores": "a,b", "na_values": "DNF"}),
        ("a.csv", 'k,r\n1,"a, b"\n2,"b, c, a,"\n', R, {"ranking": "r", "separator": ","}),
        ("a.csv", 'Q1,Q2\nQ - a,Q - b\n"{""ImportId"":1}",x\n1st,2nd\n2,1\n', R, {"ranks": "Q*"}),
    ],
    "ranking formats": [
        (
            "a.xarff",
            "@relation r\n@attribute k {u,'v w'}\n@attribute x numeric\n"
            "@attribute L RANKING {a,b}\n@data\n'v w',1,a>b\nu,?,b>a\n",
            R,
            {},
        ),
        (
            "a.toi",
            "# NUMBER VOTERS: 3\n# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n"
            "# ALTERNATIVE NAME 3: C\n2: 1,{2,3}\n1: 3,1\n",
            R,
            {},
        ),
    ],
}
TOKENS = [bytes([byte]) for byte in b"\n\r\t ,;|\"'>={}[]@#%:\\.-019a\0\xff\xe9\x1a"]
TOKENS += [
    text.encode()
    for text in (
        "é",
        "²",
        "٣",
        "\ufeff",
        "\x85",
        "\xa0",
        "1e999",
        "9" * 30,
        "\\ud800",
        "null",
        "\n\n",
    )
]


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, length = rng.randint(0, len(content)), rng.choice([0, 0, 1, 1, 3, 12, 99])
        other = rng.randint(0, len(content))
        content[at : at + length] = rng.choice(
            [b"", content[other : other + 9], *rng.choices(TOKENS, k=3)]
        )
    return bytes(content)


def accepts(parser, seed, folder):
    """Whether one mutated file was read."""
    rng = random.Random(seed)
    name, content, read, options = rng.choice(PARSERS[parser])
    path = Path(folder, name)
    content = content.encode() if isinstance(content, str) else content
    mutate = with_mutated_sheet if name.endswith("xlsx") and seed % 2 else mutated
    path.write_bytes(mutate(content, rng))
    try:
        read(path, **options)
    except posetra.PosetraError:
        return False
    except Exception as error:
        raise AssertionError(f"{parser}, seed {seed}: {path.read_bytes()!r}") from error
    return True


if __name__ == "__main__":
    for parser in sys.argv[2:] or PARSERS:
        end = time.monotonic() + float(sys.argv[1])
        seeds = itertools.takewhile(lambda _, end=end: time.monotonic() < end, itertools.count())
        with tempfile.TemporaryDirectory() as folder:
            outcomes = [accepts(parser, seed, folder) for seed in seeds]
        print(f"{parser}: {len(outcomes):,} files, {sum(outcomes):,} read, the rest refused")
