"""Everything that a release offered is still there, with the same defaults and types."""

import json
from pathlib import Path

import pytest
import surface

RELEASES = sorted(Path(__file__).with_name("released").glob("*.json"))


@pytest.mark.parametrize("part", ["names", "flags", "columns"])
def test_what_was_released_is_kept(part):
    now = getattr(surface, part)()
    assert RELEASES
    for release in RELEASES:
        for owner, promised in json.loads(release.read_text())[part].items():
            assert {key: now[owner].get(key) for key in promised} == promised, owner
