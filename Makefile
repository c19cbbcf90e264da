PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo install test quick lint

demo: install
	$(BIN)/fever check "Marie Curie won two Nobel Prizes." \
		"The Eiffel Tower was completed in 1925." "Albert Einstein owned a parrot."

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

quick: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m "not slow"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[serve]"
	touch $@

$(VENV)/.installed-dev: setup.cfg constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[serve,train,ray,dev]"
	touch $@

# Other people's tools, for the tests of fever_pipeline.integrations. Each has an environment of its
# own: the first also sees ours, and DeepEval cannot.
.tools/evaluators/.installed: | $(VENV)/.installed-dev
	$(BIN)/python -m venv --without-pip $(@D)
	$(BIN)/python -c "import sysconfig as s; print('import site; site.addsitedir(%r)' % s.get_path('purelib'))" \
		> "$$($(@D)/bin/python -c "import sysconfig as s; print(s.get_path('purelib'))")/project.pth"
	$(@D)/bin/python -m pip install --quiet --no-compile -c constraints.txt \
		ragas==0.4.3 langchain-community==0.4.1 "llama-index-core==0.14.*" langsmith
	touch $@

.tools/deepeval/.installed: | $(VENV)/.installed-dev
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile deepeval==4.3.1
	touch $@
