#!/bin/sh
# Builds the mutator as OUTPUT: the exporter, with these modules in place of its command line.
set -eu

here=$(dirname "$0")
exporter=$here/../../../engines/rocq/exporter
sources=$(mktemp -d)
trap 'rm -rf "$sources"' EXIT
cp "$exporter"/*.ml* "$exporter/build.sh" "$here"/*.ml* "$sources"
rm "$sources/main.ml"
sh "$sources/build.sh" "$1"
