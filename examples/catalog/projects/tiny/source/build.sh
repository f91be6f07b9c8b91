#!/bin/sh
# Builds each target plain and with trapping UBSan. Clang 19 gives the bytes that the harnesses pin.
#
# usage: build.sh OUT
set -eu
source=$(dirname "$0")

compile() {
    clang-19 --target=riscv64-unknown-elf -march=rv64i -mabi=lp64 -mno-relax -O2 -ffreestanding -fomit-frame-pointer -nostdlib \
        -fuse-ld=lld -Wl,--script="$source/layout.ld",--strip-all,--build-id=none "$@"
}

for target in checksum number; do
    mkdir -p "$1/$target"
    compile "$source/$target.c" -o "$1/$target/$target.plain"
    compile "$source/$target.c" -o "$1/$target/$target.ubsan" -fsanitize=undefined -fsanitize-trap=all
done
