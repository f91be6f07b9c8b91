PROOFHOUSE := target/release/proofhouse
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := proofhouse-$(VERSION)-$(shell uname -s | tr A-Z a-z)-$(shell uname -m)

FUZZ_SECONDS := 60
# Of each of ten libraries.
MUTANTS := 100000

.PHONY: demo test soak check-api check-deploy build binary stack up down bench chaos fuzz sql lint dist wheel client

# EXAMPLES="*" also runs those of the other engines, whose images are then built.
demo:
	@deploy/setup tools
	@deploy/setup beside cargo build --locked --release --bin proofhouse
	@examples/demo $(PROOFHOUSE) $(if $(EXAMPLES),"$(EXAMPLES)")

test: client
	@deploy/setup tools
	@deploy/setup tests
	@deploy/setup beside cargo test --locked --workspace --no-run
	@deploy/setup image target/debug/proofhouse
	@deploy/setup exports target/debug/proofhouse
	cargo test --locked --workspace

soak: stack check-api
	@deploy/setup mathcomp $(PROOFHOUSE)
	cargo test --locked --release --bench soak -- --test-threads 1

check-api: build
	@deploy/setup api
	@tests/soak/check-api $(PROOFHOUSE)

check-deploy:
	@deploy/setup deploy
	target/conda/bin/kubectl kustomize deploy/kubernetes >target/manifests.yaml
	target/python/bin/kubernetes-validate --strict --kubernetes-version 1.33 target/manifests.yaml
	target/promtool/usr/bin/promtool test rules deploy/prometheus/alerts-test.yml

# UP takes options of `docker compose up`, such as `make up UP="--scale worker=3"`.
up: stack
	@deploy/up $(UP)

down:
	target/conda/bin/docker-compose down

stack: build
	@deploy/setup stack $(PROOFHOUSE)

build:
	@deploy/setup tools
	@deploy/setup beside cargo build --locked --release --bin proofhouse
	@deploy/setup image $(PROOFHOUSE)

binary:
	@deploy/setup tools
	cargo build --locked --release --bin proofhouse

# BENCH names the measures to take, such as `make bench BENCH="small queue"`. The default is all.
# ROUNDS is how often each side runs a workload that takes minutes.
bench: build
	@deploy/setup benchmark
	@deploy/setup exports $(PROOFHOUSE)
	$(if $(filter kernel,$(or $(BENCH),kernel)),@deploy/setup mathcomp $(PROOFHOUSE))
	cargo bench --locked --bench speed -- $(BENCH)

# SEED chooses the order of the faults, and the submissions.
chaos: stack
	cargo bench --locked --bench chaos -- $(SEED)

fuzz: build
	@deploy/setup fuzz
	@deploy/setup exports $(PROOFHOUSE)
	@tests/fuzz/run $(FUZZ_SECONDS)
	MUTANTS=$(MUTANTS) SEED=$(or $(SEED),2) cargo test --locked --test service mutants::
	PROPTEST_CASES=20000 cargo test --locked --package proofhouse-kernel -- agreement:: mutation::

# After a change to a query or a migration.
sql:
	@deploy/setup tools
	deploy/check-queries

lint: client
	@deploy/setup linters
	cargo fmt --check
	cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
	cargo clippy --locked --workspace --all-targets -- -D warnings
	target/conda/bin/cargo-machete
	target/python/bin/python tests/layout
	shellcheck -x .ci/run engines/libraries/sh/cbmc engines/libraries/sh/litani deploy/setup deploy/up deploy/check-queries deploy/stack-images examples/demo tests/soak/check-api tests/fuzz/run tests/bench/baseline \
		$$(find deploy engines examples tests/fuzz/mutants -name "*.sh")
	target/python/bin/ruff check --no-cache tests/layout tests/bench/workloads
	target/python/bin/mypy --strict --scripts-are-modules --cache-dir target/python/cache tests/layout tests/bench/workloads
	target/python/bin/ruff check --no-cache clients/python
	target/python/bin/ruff format --no-cache --check clients/python/src clients/python/tests
	target/python/bin/mypy --strict --python-executable target/client/bin/python --cache-dir target/python/cache clients/python/src

wheel:
	@deploy/setup wheel
	cd clients/python && ../../target/python/bin/hatchling build --target wheel --directory ../../dist

client: wheel
	@deploy/setup client dist/proofhouse-$(VERSION)-py3-none-any.whl

dist: binary
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	cp -RL $(PROOFHOUSE) README.md CHANGELOG.md LICENSE docs examples dist/$(DIST)
	cp -RL --parents clients/python/README.md dist/$(DIST)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)
	@echo dist/$(DIST).tar.gz
