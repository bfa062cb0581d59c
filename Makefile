# A short front for CMake. CONTRIBUTING.md describes the targets.

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
# For the targets that keep a build folder of their own.
VARIANT_FLAGS ?= $(CMAKE_FLAGS)
ARGS ?=

VENV := build/venv
TEST_JOBS ?= auto

.PHONY: all configure everything setup demo test test-sanitized test-cluster test-package test-avx512 test-arm \
        test-threads fuzz coverage lint tidy format bench bench-cluster install package clean
.NOTPARALLEL:

all: configure
	@cmake --build $(BUILD) --target product

configure:
	@scripts/configure $(BUILD) $(CMAKE_FLAGS)

everything: configure
	@cmake --build $(BUILD)

setup:
	@scripts/setup build

demo: setup all
	@scripts/demo $(BUILD)/keyfold

setup-%:
	@scripts/setup build $*

test: setup-test everything
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error
	KEYFOLD_BUILD=$(BUILD) $(VENV)/bin/python -m pytest -n $(TEST_JOBS) $(ARGS)

test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=build/sanitized \
	    CMAKE_FLAGS='$(VARIANT_FLAGS) -DKEYFOLD_SANITIZE=address,undefined'

# Without address randomisation, since older sanitizer runtimes cannot start under that of newer kernels.
test-threads: setup-test
	@scripts/configure build/threads $(VARIANT_FLAGS) -DKEYFOLD_SANITIZE=thread
	@cmake --build build/threads --target test_threads test_job
	$$(setarch -R true && echo setarch -R) ctest --test-dir build/threads --output-on-failure -R '^test_(threads|job)$$'

fuzz: setup-fuzz
	@CC=clang-22 scripts/configure build/fuzz -DKEYFOLD_FUZZERS=ON -DKEYFOLD_SANITIZE=address,undefined
	@cmake --build build/fuzz --target fuzzers
	scripts/fuzz build/fuzz $(ARGS)

coverage:
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory test BUILD=build/coverage CMAKE_FLAGS='$(VARIANT_FLAGS) -DKEYFOLD_COVERAGE=ON'
	$(VENV)/bin/python scripts/line_coverage.py build/coverage

test-cluster: setup all
	KEYFOLD_BUILD=$(BUILD) tests/cluster/run $(ARGS)

test-package: setup-test package
	KEYFOLD_BUILD=$(BUILD) $(VENV)/bin/python -m pytest tests/package $(ARGS)

test-avx512: setup-avx512
	scripts/test-avx512

test-arm: setup-test setup-arm
	scripts/test-arm $(VENV)/bin/python

lint: setup-lint
	@scripts/lint

tidy: setup-lint configure
	@scripts/tidy $(BUILD) $(ARGS)

format: setup-lint
	@scripts/lint --fix

bench: setup all
	KEYFOLD_BUILD=$(BUILD) bench/run $(ARGS)

bench-cluster: setup all
	KEYFOLD_BUILD=$(BUILD) bench/cluster/run $(ARGS)

install: configure
	@cmake --build $(BUILD) --target installable
	cmake --install $(BUILD) --prefix '$(patsubst ~/%,$(HOME)/%,$(PREFIX))'

package: setup-package configure
	@cmake --build $(BUILD) --target installable
	@scripts/package $(BUILD)

clean:
	rm -rf $(BUILD)
