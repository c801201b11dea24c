"""Everything that a release offered is still there, with the same defaults and types."""

import json
from pathlib import Path

import pytest
import surface

RELEASES = sorted(Path(__file__).with_name("released").glob("*.json"))
ADJUSTED = ("interactions", "explain", "changes", "contrast")
INTENDED = {
    # The source may be left out, where a query stands in for it.
    "read_transactions": {"source": [0, "None"]},
    "read_rankings": {"source": [0, "None"]},
    # What to hold fixed is chosen from the data.
    **{name: {"adjust": [None, "'auto'"]} for name in ADJUSTED},
    **{f"posetra {name}": {"--adjust": "'auto'"} for name in ADJUSTED},
}


@pytest.mark.parametrize("part", ["names", "flags", "columns"])
def test_what_was_released_is_kept(part):
    now = getattr(surface, part)()
    assert RELEASES
    for release in RELEASES:
        for owner, promised in json.loads(release.read_text())[part].items():
            wanted = promised | INTENDED.get(owner, {})
            assert {key: now[owner].get(key) for key in wanted} == wanted, owner
