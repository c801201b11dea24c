from pathlib import Path


def prepare():
    head, *lines = Path("trials.csv").read_text().splitlines()
    regions = [f"{line},{['north', 'south'][at // 4 % 2]}" for at, line in enumerate(lines)]
    Path("next_year.csv").write_text("\n".join([f"{head},region", *regions]))
