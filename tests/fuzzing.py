"""Mutates small files and reads them. Anything but a PosetraError is a failure.

``python tests/fuzzing.py SECONDS`` runs each parser for that long. The tests run a few rounds.
"""

import itertools
import random
import sys
import tempfile
import time
from pathlib import Path

import posetra
from posetra.readers.edges import read_edges
from posetra.readers.transactions.targets import read_outcomes

T, R = posetra.read_transactions, posetra.read_rankings
PARSERS = {
    "baskets": [
        ("a.csv", 'tea,jam\n"salt, coarse",rye,tea\n\nrye\n', T, {}),
        ("a.dat", "@ITEM=1=tea\n1 2 3 \n\n2 3\n", T, {}),
        ("a.csv", "# by hand\nT1,1,tea,jam\nT2,0,rye\nT3,1\n", T, {"id": 1, "weight": 2}),
        ("a.txt", "1 2\n3 4 5\n", T, {"sequences": True}),
        ("a.jsonl", '{"items": ["a", 1], "n": 2}\n{"items": [], "n": 1}\n', T, {}),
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
    path.write_bytes(mutated(content.encode(), rng))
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
