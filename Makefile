PYTHON ?= python3.11
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
# The tests start many processes, which would each compile the source anew without cached bytecode.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

.PHONY: install demo test test-all test-gpu test-oldest lint

# Everything, for development.
install: .venv/with-dev

demo: .venv/with-core
	$(BIN)/swarmsum run quickstart --out runs/quickstart
	$(BIN)/swarmsum export runs/quickstart --to runs/quickstart-model

test: .venv/with-test
	$(PYTEST) -m "not extras and not gpu"

test-all: test .venv/with-dev
	$(PYTEST) -m extras

test-gpu: .venv/with-test
	$(BIN)/swarmsum doctor
	$(BIN)/pytest --quiet -m gpu
	$(BIN)/python -m benchmarks.gpu_speed

# With each dependency at its lower bound, in an environment of its own.
test-oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	sed -n '/^install_requires/,/^$$/s/^ *\(.*\)>=\([0-9.]*\).*/\1==\2/p' setup.cfg > .venv-oldest/pins.txt
	.venv-oldest/bin/pip install --quiet --requirement .venv-oldest/pins.txt '.[test]'
	$(subst $(BIN),.venv-oldest/bin,$(PYTEST)) -m "not extras and not gpu"

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/with-core: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/with-%: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@ .venv/with-core
