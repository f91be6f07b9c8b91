PROOFHOUSE := target/release/proofhouse
DIST := proofhouse-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$(shell uname -s | tr A-Z a-z)-$(shell uname -m)

FUZZ_SECONDS := 60
# Of each of ten libraries.
MUTANTS := 100000

.PHONY: demo test check-api check-deploy build binary stack up down bench chaos fuzz lint dist

demo: build
	@scripts/demo $(PROOFHOUSE)

test: stack
	@scripts/setup tests
	@scripts/setup exports $(PROOFHOUSE)
	cargo test --locked --workspace

check-api: build
	@scripts/setup api
	@scripts/check-api $(PROOFHOUSE)

check-deploy:
	@scripts/setup deploy
	target/conda/bin/kubectl kustomize deploy/kubernetes >target/manifests.yaml
	target/python/bin/kubernetes-validate --strict --kubernetes-version 1.33 target/manifests.yaml
	target/promtool/usr/bin/promtool test rules deploy/prometheus/alerts-test.yml

# UP takes options of `docker compose up`, such as `make up UP="--scale worker=3"`.
up: stack
	@scripts/up $(UP)

down:
	target/conda/bin/docker-compose down

stack: build
	@scripts/setup stack $(PROOFHOUSE)

build: binary
	@scripts/setup image $(PROOFHOUSE)

binary:
	@scripts/setup tools
	cargo build --locked --release --bin proofhouse

# BENCH names the measures to take, such as `make bench BENCH="small queue"`. The default is all.
bench: build
	@scripts/setup benchmark
	@scripts/setup exports $(PROOFHOUSE)
	cargo bench --locked --bench speed -- $(BENCH)

# SEED chooses the order of the faults, and the submissions.
chaos: stack
	cargo bench --locked --bench chaos -- $(SEED)

fuzz: build
	@scripts/setup fuzz
	@scripts/fuzz $(FUZZ_SECONDS)
	MUTANTS=$(MUTANTS) SEED=$(or $(SEED),2) cargo test --locked --test service mutants::
	PROPTEST_CASES=20000 cargo test --locked --package proofhouse-kernel -- agreement:: mutation::

lint:
	@scripts/setup linters
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --workspace --all-targets -- -D warnings
	shellcheck -x .ci/run scripts/* deploy/*/*.sh exporter/*.sh fuzz/*/*.sh $$(find examples -name "*.sh") bench/baseline
	target/python/bin/ruff check --no-cache bench/workloads
	target/python/bin/mypy --strict --cache-dir target/python/cache bench/workloads

dist: binary
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	cp -RL $(PROOFHOUSE) README.md CHANGELOG.md LICENSE docs examples dist/$(DIST)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)
	@echo dist/$(DIST).tar.gz
