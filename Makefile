PROOFHOUSE := target/release/proofhouse
DIST := proofhouse-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$(shell uname -s | tr A-Z a-z)-$(shell uname -m)

.PHONY: demo test check-api build binary bench lint dist

demo: build
	@scripts/demo $(PROOFHOUSE)

test: build
	@scripts/setup tests
	cargo test --locked --workspace

check-api: build
	@scripts/setup api
	@scripts/check-api $(PROOFHOUSE)

build: binary
	@scripts/setup image $(PROOFHOUSE)

binary:
	@scripts/setup tools
	cargo build --locked --release --bin proofhouse

# BENCH names the measures to take, such as `make bench BENCH="small queue"`. The default is all.
bench: build
	@scripts/setup benchmark
	cargo bench --locked --bench speed -- $(BENCH)

lint:
	@scripts/setup linters
	cargo fmt --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	shellcheck -x .ci/run scripts/* deploy/checker/*.sh screen/*.sh bench/baseline
	target/python/bin/ruff check --no-cache bench/workloads
	target/python/bin/mypy --strict --cache-dir target/python/cache bench/workloads

dist: binary
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	cp -RL $(PROOFHOUSE) README.md LICENSE docs examples dist/$(DIST)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)
	@echo dist/$(DIST).tar.gz
