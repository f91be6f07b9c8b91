#!/bin/sh
# Lists the compiled files that Rocq finds by itself. Their exports hold while this list stays the same.
set -eu

own=$(if command -v rocq >/dev/null; then rocq compile -where; else coqc -where; fi)
IFS=:
for folder in "$own" ${ROCQPATH-} ${COQPATH-}; do
    [ ! -d "$folder" ] || find -L "$folder" -name '*.vo' -exec stat -L -c '%n %s %Y' {} +
done | LC_ALL=C sort
