# A short front to CMake. `make setup` installs what the build needs; demo and test call it.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CONFIGURE = cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_INSTALL_PREFIX=$(PREFIX) $(OPTIONS)
MAKEFLAGS += --no-print-directory

.PHONY: all setup demo test lint bench detector finemap install packages fuzz clean

all: setup
	@$(CONFIGURE)
	@cmake --build $(BUILD) -j $(JOBS) --target spoor spoor_shared

setup:
	@scripts/setup build

demo: all
	$(BUILD)/spoor scan examples/sweep.vcf.gz -o $(BUILD)/demo

test: setup
	@scripts/setup judges || echo 'Going on without them: the checks that need them are skipped.'
	@$(CONFIGURE) -DSPOOR_TESTS=ON
	@cmake --build $(BUILD) -j $(JOBS)
	@ctest --test-dir $(BUILD) -j $$(($(JOBS) + 1)) --output-on-failure $(TESTS)
	@scripts/python -c 'import msprime' 2>/dev/null || echo \
		'Some checks need msprime, which Debian lacks: install micromamba, then run scripts/setup python'

lint:
	@scripts/lint

bench: all
	@SPOOR=$(abspath $(BUILD))/spoor scripts/python bench/run.py $(SUITES)

detector: setup
	@$(CONFIGURE)
	@cmake --build $(BUILD) -j $(JOBS) --target train_detector
	$(BUILD)/train_detector src/infer/detector/detector.weights

finemap: setup
	@$(CONFIGURE)
	@cmake --build $(BUILD) -j $(JOBS) --target train_finemap
	$(BUILD)/train_finemap src/infer/finemap/finemap.weights

install: all
	@cmake --build $(BUILD) -j $(JOBS) --target installable
	@cmake --install $(BUILD)

packages: all
	@cmake --build $(BUILD) -j $(JOBS) --target packages

fuzz:
	@scripts/fuzz $(SECONDS)

clean:
	rm -rf $(BUILD)
