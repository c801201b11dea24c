import pytest

from fuzzing import PARSERS, accepts


@pytest.mark.parametrize("parser", PARSERS)
def test_mutated_files_are_read_or_refused(parser, tmp_path):
    assert 0 < sum(accepts(parser, seed, tmp_path) for seed in range(150)) < 150
