# Each target sets up what it needs in .venv. Only Python 3.11+ and make are required,
# and for two targets Java 17 (test-spark) or Chromium (test-browser).
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-spark test-browser test-wheel test-oldest lint bench bench-accuracy bench-errors fuzz clean

demo: .venv/.plot
	$(BIN)/posetra demo --out demo

test: .venv/.test
	$(BIN)/pytest -q -n 2

test-spark: .venv/.test .venv/.spark
	$(BIN)/pytest -q -m spark

test-browser: .venv/.test .venv/.browser
	$(BIN)/pytest -q -m browser

test-wheel:
	PYTHON=$(PYTHON) .ci/wheel

# The oldest releases that pyproject.toml allows, in an environment of their own.
test-oldest:
	$(PYTHON) -m venv .venv/oldest
	grep -oE '[a-z-]+>=[0-9.]+' pyproject.toml | grep -v setuptools | sed 's/>=/==/' > .venv/oldest/pins.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/pins.txt --editable ".[test]"
	.venv/oldest/bin/pytest -q -n 2

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench .venv/.spark
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/leaderboard.py speed boards
	$(BIN)/python benchmarks/information.py speed
	$(BIN)/python benchmarks/direct.py retina kernel
	$(BIN)/python benchmarks/suggest.py speed
	$(BIN)/python benchmarks/levels.py speed
	$(BIN)/python benchmarks/variables.py networks
	$(BIN)/python benchmarks/scale.py

bench-accuracy: .venv/.plot .venv/.bench
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/picks.py
	$(BIN)/python benchmarks/suggest.py journey logs

bench-errors: .venv/.bench
	$(BIN)/python benchmarks/defaults.py
	$(BIN)/python benchmarks/recordings.py
	$(BIN)/python benchmarks/error_control.py
	$(BIN)/python benchmarks/contrast_errors.py
	$(BIN)/python benchmarks/contrast_defaults.py
	$(BIN)/python benchmarks/direct.py trees large_trees triples shops
	$(BIN)/python benchmarks/changes.py
	$(BIN)/python benchmarks/levels.py errors planted
	$(BIN)/python benchmarks/information.py triples rest target
	$(BIN)/python benchmarks/leaderboard_errors.py
	$(BIN)/python benchmarks/leaderboard.py forecasts form solvers
	$(BIN)/python benchmarks/repeats.py --runs 20

fuzz: .venv/.test
	$(BIN)/python tests/fuzzing.py 180

clean:
	rm -rf .venv build demo *.egg-info

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# .venv/.NAME records that the extra NAME is installed.
.venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
