#!/bin/sh
# Writes a Rocq file that has the bytes of each file, under the name of its extension.
set -eu
echo 'From Stdlib Require Import Init.Byte.'
for file; do
    echo "Definition ${file##*.} : list byte := ("
    od -An -v -tx1 "$file" | sed 's/ \(..\)/ x\1 ::/g'
    echo ' nil)%list.'
done
