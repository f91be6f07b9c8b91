#!/bin/sh
# Builds the warm compiler as the native executable OUTPUT. Writes nothing beside the sources.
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

if ocamlfind query rocq-runtime.toplevel >/dev/null 2>&1; then
    version=9 toplevel=rocq-runtime.toplevel
else
    version=8 toplevel=coq-core.toplevel
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/*.ml "$(dirname "$0")"/*.mli "$(dirname "$0")"/*.c "$scratch"

(
    cd "$scratch"
    mv "warm_version_$version.ml" warm_version.ml
    rm warm_version_*.ml
    # Plugins are linked against all of Rocq. Our modules share their names' space, so each has a prefix.
    ocamlfind ocamldep -sort ./*.mli ./*.ml |
        xargs ocamlfind ocamlopt -thread -package "$toplevel,findlib.dynload" -linkpkg -linkall \
            -w +a-4-40-41-42-44-70 -warn-error "$errors" -ccopt -Wl,--wrap=stat64,--wrap=open64 -o warm ./*.c
    strip warm
)
cp "$scratch/warm" "$1"
