#!/bin/sh
# Builds the exporter as the native executable OUTPUT. Writes nothing beside the sources.
# With STRICT=1, warnings are errors.
set -eu

if [ $# -ne 1 ]; then
    echo "usage: build.sh OUTPUT" >&2
    exit 2
fi

errors=-a
if [ "${STRICT:-}" = 1 ]; then
    errors=+a
fi

if ocamlfind query rocq-runtime.kernel >/dev/null 2>&1; then
    version=9 kernel=rocq-runtime.kernel
else
    version=8 kernel=coq-core.kernel
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/*.ml "$(dirname "$0")"/*.mli "$scratch"

(
    cd "$scratch"
    mv "version_$version.ml" version.ml
    rm version_*.ml
    # Left out are the warnings about style: catch-all cases (4), fields and
    # constructors found by type (40-42), and modules without an interface (70).
    ocamlfind ocamldep -sort ./*.mli ./*.ml |
        xargs ocamlfind ocamlopt -thread -package "$kernel" -linkpkg \
            -w +a-4-40-41-42-70 -warn-error "$errors" -o exporter
    strip exporter
)
cp "$scratch/exporter" "$1"
