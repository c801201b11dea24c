"""Two months of order lines for docs/store.md."""

from pathlib import Path


def prepare():
    baskets = [["tea", "jam"], ["tea", "jam", "rye"], ["rye"], ["egg"]]
    for first, name in ((0, "january"), (100, "february")):
        lines = [f"{n},{item},2.5\n" for n in range(first, first + 100) for item in baskets[n % 4]]
        Path(f"{name}.csv").write_text("order,product,paid\n" + "".join(lines))
