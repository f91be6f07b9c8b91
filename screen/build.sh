#!/bin/sh
# Builds the screen as the native executable OUTPUT. Writes nothing beside the sources.
set -eu

if [ $# -ne 1 ]; then
    echo "usage: build.sh OUTPUT" >&2
    exit 2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/*.ml "$scratch"

(
    cd "$scratch"
    # Every warning is an error, but for those about style: record fields and
    # constructors found by type (40-42), catch-all cases (4), no interface (70).
    ocamlfind ocamlopt -thread -package rocq-runtime.kernel -linkpkg \
        -w +a-4-40-41-42-70 -warn-error +a -o screen \
        shape.ml by_address.ml subterms.ml vo_file.ml \
        term_shapes.ml inductive_shapes.ml findings.ml screen.ml
    strip screen
)
cp "$scratch/screen" "$1"
