# Tests, linters and benchmarks. Each of the commands first installs what it lacks, and says so.

SANITIZED := $(BUILD)/sanitized
UNIT_TESTS := $(patsubst %.c,%,$(wildcard tests/unit/test_*.c))
RUN_PYTHON = PYTHONPATH=tests $(PYTHON)
PYTEST_ON_ALL_CORES = $(PYTHON) -m pytest -q -n auto --maxprocesses 8

.PHONY: test-install bench-windows bench-labelled bench-guard bench-scan
.PHONY: bench-chats bench-mix bench-peers bench-large bench-stages bench-growth bench-serial
.PHONY: test test-units test-python test-parity test-interop test-torch lint bench bench-formats bench-model
.PHONY: bench-warnings test-slurm bench-shards test-browser bench-page browser-packages install-packages
.PHONY: python-packages bench-packages interop-packages torch-packages

test: ## run the tests; no GPU is needed
	@tools/setup test
	$(SUBMAKE) all $(STANDIN)/libcuda.so.1 python-packages
	$(SUBMAKE) arrow-plugin
	$(SUBMAKE) test-units BUILD=$(SANITIZED) SANITIZE=address,undefined CFLAGS=-O1 CXXFLAGS=-O1 NVCC=
	$(SUBMAKE) test-kernels
	$(SUBMAKE) test-python

$(addprefix $(BUILD)/,$(UNIT_TESTS)): $(BUILD)/%: $(BUILD)/obj/%.c.o $(BUILD)/libvocab.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS) -lcmocka

test-units: $(addprefix $(BUILD)/,$(UNIT_TESTS) vocabc)
	set -e; for unit in $(UNIT_TESTS); do $(FIXED_ADDRESSES) $(BUILD)/$$unit; done

# The loaders parse users' files, so their tests run again on the sanitized program.
test-python:
	VOCABC=$(BUILD)/vocabc $(PYTEST_ON_ALL_CORES) --dist loadfile
	VOCABC=$(SANITIZED)/vocabc PARITY_SEEDS=0:20 $(FIXED_ADDRESSES) $(PYTEST_ON_ALL_CORES) \
	    tests/parity/test_components.py tests/parity/test_bad_vocabs.py tests/parity/test_side_files.py \
	    tests/parity/test_saved_layout.py

# Older sanitizers cannot start under the address randomization of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

test-interop: all interop-packages $(BUILD)/interop-apart ## exchange files with trainers' libraries; installs PyTorch
	$(SUBMAKE) arrow-plugin
	PYTHONPATH=$(abspath $(BUILD)/interop-apart) VOCABC=$(BUILD)/vocabc $(PYTHON) -m pytest -q tests/interop

$(BUILD)/interop-apart: tests/interop/requirements-apart.txt | interop-packages
	rm -rf $@
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps --target $@ -r $<

$(BUILD)/render-templates: $(call objects,tests/jinja/render.c) $(BUILD)/libvocab.a
	$(LINK) -o $@ $^ $(LIBS)

test-torch: all $(BUILD)/render-templates torch-packages ## train from shards, and compare errors with real models' crashes; installs PyTorch
	$(SUBMAKE) arrow-plugin
	VOCABC=$(BUILD)/vocabc $(PYTHON) -m pytest -q tests/pytorch

test-install: ## try the wheel, the guides, a git URL, the tarball and `make install`, each in a clean folder
	@tools/setup install
	$(SUBMAKE) install-packages
	$(SUBMAKE) all $(STANDIN)/libcuda.so.1
	$(SUBMAKE) wheel dist
	VOCABC=$(BUILD)/vocabc $(PYTHON) -m pytest -q tests/install

# The daemons get a network of their own, and end with the tests whatever happens.
test-slurm: all python-packages ## run tools/vocabc-sbatch on a real Slurm of one node; installs Slurm, and needs root
	@tools/setup slurm
	$(if $(filter 0,$(shell id -u)),,sudo) unshare --net --pid --mount-proc --kill-child \
	    env VOCABC=$(BUILD)/vocabc $(PYTHON) -B -m pytest -q tests/slurm

bench-shards: all python-packages ## time parts, merge and the manifest with 100,000 shards, in the folder SCRATCH
	$(RUN_PYTHON) -m bench.many_shards --program $(BUILD)/vocabc --scratch $(or $(SCRATCH),$(BUILD)) \
	    --vocab testdata/tokenizer.json

test-browser: all browser-packages ## open --html pages in headless Chromium; SCREENSHOTS=DIR keeps pictures
	@tools/setup browser
	VOCABC=$(BUILD)/vocabc $(PYTHON) -m pytest -q tests/browser

test-parity: all python-packages ## compare ids with each vocab's own library: VOCABS="FILE..." CORPORA="JSONL..."
	$(RUN_PYTHON) -m parity.compare --program $(BUILD)/vocabc --kept $(BUILD)/parity \
	    --vocabs $(or $(VOCABS),testdata/tokenizer.json) --corpora $(or $(CORPORA),testdata/reviews.jsonl)

FIRST_CORPUS = $(firstword $(CORPORA) testdata/reviews.jsonl)
BENCH_INPUTS = --program $(BUILD)/vocabc --scratch $(BUILD) \
    --vocabs $(or $(VOCABS),testdata/tokenizer.json) --corpora $(or $(CORPORA),testdata/reviews.jsonl)

bench: bench-peers ## run all the benchmarks: VOCABS="FILE..." CORPORA="JSONL..."
	$(SUBMAKE) bench-large
	$(SUBMAKE) bench-stages
	$(SUBMAKE) bench-growth
	$(SUBMAKE) bench-formats
	$(SUBMAKE) bench-serial
	$(SUBMAKE) bench-mix
	$(SUBMAKE) bench-remote
	$(SUBMAKE) bench-page
	$(SUBMAKE) bench-labelled
	$(SUBMAKE) bench-chats
	$(SUBMAKE) bench-model
	$(SUBMAKE) bench-warnings
	$(SUBMAKE) bench-windows
	$(SUBMAKE) bench-guard
	$(SUBMAKE) bench-scan

bench-peers: all bench-packages $(BUILD)/tokenizers-1 ## time the whole job beside other tokenizers and pipelines
	$(RUN_PYTHON) -m bench.whole_job $(BENCH_INPUTS) --tokenizers-1 $(BUILD)/tokenizers-1 $(BENCH_FLAGS)

bench-large: all bench-packages ## the same beside gigatoken on 1 GB and on gzip; installs Linux's source
	@tools/setup bench
	$(RUN_PYTHON) -m bench.large_corpora --corpus $(FIRST_CORPUS) $(BUILD)/large \
	    --archive "$$(ls /usr/src/linux-source-*.tar.* | tail -n 1)"
	$(RUN_PYTHON) -m bench.whole_job $(BENCH_INPUTS) --peers gigatoken --corpora $(BUILD)/large/*.jsonl
	$(RUN_PYTHON) -m bench.whole_job $(BENCH_INPUTS) --peers gigatoken --corpora $(FIRST_CORPUS) --gzip
	rm -r $(BUILD)/large

# Apart, since it has the name of the reference.
$(BUILD)/tokenizers-1: | bench-packages
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps --target $@ 'tokenizers==1.*'

bench-stages: all python-packages ## show the CPU time of each stage; needs perf
	$(RUN_PYTHON) -m bench.stages $(BENCH_INPUTS)

bench-growth: all python-packages $(BUILD)/vocabc-clocked ## measure more input, more threads, verify and sizes
	$(RUN_PYTHON) -m bench.growth $(BENCH_INPUTS) --clocked-program $(BUILD)/vocabc-clocked $(GROWTH_FLAGS)

$(BUILD)/vocabc-clocked: $(call objects,tests/bench/clocked.c) $(CMD_OBJECTS) $(BUILD)/libvocab.a
	$(LINK) -Wl,--wrap=vocab_pipeline_run -o $@ $^ $(LIBS)

FIRST_INPUTS = --scratch $(BUILD) $(FORMATS_FLAGS) \
    --vocab $(firstword $(VOCABS) testdata/tokenizer.json) --corpus $(FIRST_CORPUS)

bench-formats: all python-packages ## time each input format, and verify, on the first of VOCABS and of CORPORA
	$(SUBMAKE) arrow-plugin
	$(RUN_PYTHON) -m bench.formats --program $(BUILD)/vocabc $(FIRST_INPUTS)

bench-serial: all python-packages $(BUILD)/vocabc-clocked ## the serial share of each input format, on the same
	$(SUBMAKE) arrow-plugin
	$(RUN_PYTHON) -m bench.serial --program $(BUILD)/vocabc-clocked $(FIRST_INPUTS)

bench-mix: all torch-packages ## time mix beside compile and TRL, and measure its memory and fill; installs PyTorch
	$(SUBMAKE) arrow-plugin
	$(RUN_PYTHON) -m bench.mixing $(BENCH_INPUTS) $(MIX_FLAGS)

bench-labelled: all bench-packages ## time a million short labelled records, clean and bad, beside datasets.map
	$(RUN_PYTHON) -m bench.labelled --program $(BUILD)/vocabc --scratch $(BUILD) \
	    --vocab $(firstword $(filter %.json,$(VOCABS)) testdata/tokenizer.json) \
	    --corpus $(FIRST_CORPUS)

bench-chats: all torch-packages ## time chats beside apply_chat_template, and chats of 500 turns; CHATS_FLAGS=--chats=N
	$(RUN_PYTHON) -m bench.chats --program $(BUILD)/vocabc --scratch $(BUILD) $(CHATS_FLAGS) \
	    --vocab $(firstword $(filter %.json,$(VOCABS)) testdata/tokenizer.json) \
	    --corpus $(FIRST_CORPUS)

bench-windows: all bench-packages ## time random windows from Python, beside datasets
	PYTHONPATH=$(BUILD)/python $(PYTHON) tests/bench/windows.py --scratch $(BUILD) \
	    --vocab $(firstword $(VOCABS) testdata/tokenizer.json) --corpus $(FIRST_CORPUS)

bench-guard: all torch-packages ## time a training step with and without the guard; installs PyTorch
	PYTHONPATH=$(BUILD)/python $(PYTHON) tests/bench/guard.py $(GUARD_FLAGS)

bench-scan: all torch-packages ## time vocabc.check of a loader beside a bare pass over it; installs PyTorch
	PYTHONPATH=$(BUILD)/python $(PYTHON) tests/bench/scan.py $(SCAN_FLAGS)

bench-page: all python-packages ## measure the --html page for a vocab of 200,000 tokens
	$(RUN_PYTHON) -m bench.page --program $(BUILD)/vocabc --scratch $(BUILD)

$(BUILD)/vocabc-without-warnings: $(CMD_OBJECTS) $(call objects,tests/bench/without_warnings.c) $(BUILD)/libvocab.a
	$(LINK) -Wl,--wrap=vocab_special_ids_of,--wrap=vocab_add_dataset_warnings -o $@ $^ $(LIBS)

bench-warnings: all $(BUILD)/vocabc-without-warnings python-packages ## time what the warnings cost a clean run
	$(RUN_PYTHON) -m bench.warning_cost --program $(BUILD)/vocabc --without $(BUILD)/vocabc-without-warnings \
	    --scratch $(BUILD) --corpus $(FIRST_CORPUS)

bench-checks: all python-packages ## time clean checks beside the build at BASELINE, such as the last release's
	$(SUBMAKE) arrow-plugin
	$(RUN_PYTHON) -m bench.check_cost --program $(BUILD)/vocabc --without $(BASELINE) $(CHECKS_FLAGS) \
	    --scratch $(BUILD) --corpus $(FIRST_CORPUS)

bench-model: all python-packages ## time --model on a small weights file and on a sparse one of 10 GB
	$(RUN_PYTHON) -m bench.model_headers --program $(BUILD)/vocabc --scratch $(BUILD) --vocab testdata/tokenizer.json

# ---- Linters ----

tracked = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(foreach glob,$(1),'$(glob)')))
TIDIED = $(filter-out kernels/check_driver.c,$(call tracked,*.c *.cc))
TYPED = $(call tracked,tools/*.py tests/bench/*.py python/*.py examples/*.py) $(addprefix tests/parity/,compare.py references.py texts.py)

lint: ## run clang-format, clang-tidy, ruff and mypy
	@tools/setup lint
	$(SUBMAKE) python-packages
	@echo clang-format; clang-format --dry-run --Werror $(call tracked,*.c *.h *.cc *.cu)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	MYPYPATH=tests:python $(PYTHON) -m mypy --cache-dir $(BUILD)/mypy --explicit-package-bases $(TYPED)
	@echo clang-tidy; $(MAKE) -sk $(JOBS) $(addprefix tidy/,$(TIDIED))

# The static analyzer would take minutes more at its default depth.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000

tidy/%.c:
	clang-tidy --quiet $*.c -- -std=c11 $(INCLUDES) $(CPPFLAGS) $(TIDY_FLAGS)

$(addprefix tidy/,$(wildcard plugins/arrow/*.cc)): tidy/%:
	clang-tidy --quiet $* -- $(ARROW_FLAGS) $(INCLUDES) $(CPPFLAGS) $(TIDY_FLAGS)

tidy/%.cc:
	clang-tidy --quiet $*.cc -- -std=c++17 $(INCLUDES) $(CPPFLAGS) $(TIDY_FLAGS)

# ---- Python packages, in a virtual environment of the project's own. Give PYTHON=... to use another. ----

ifeq ($(PYTHON),$(VENV)/bin/python)
python-packages: $(VENV)/tests/requirements.txt
bench-packages: python-packages $(VENV)/tests/bench/requirements.txt
browser-packages: python-packages $(VENV)/tests/browser/requirements.txt
install-packages: python-packages $(VENV)/tests/install/requirements.txt
interop-packages: python-packages $(VENV)/tests/interop/requirements.txt
torch-packages: python-packages $(VENV)/tests/pytorch/requirements.txt
endif

$(VENV)/bin/pip:
	@tools/setup test
	python3 -m venv $(VENV)

$(VENV)/%/requirements.txt: %/requirements.txt | $(VENV)/bin/pip
	@echo 'Installing the Python packages of $< into $(VENV).'
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@mkdir -p $(@D) && cp $< $@
