#!/bin/sh
# Lists the compiled files that Rocq finds by itself. Their exports hold while this list stays the same.
set -eu

IFS=:
for folder in $(rocq compile -where) ${ROCQPATH-} ${COQPATH-}; do
    [ ! -d "$folder" ] || find -L "$folder" -name '*.vo' -exec stat -L -c '%n %s %Y' {} +
done | LC_ALL=C sort
