# shellcheck shell=sh
# The builds of a repository of jobs. They start in its root. Our own files are in $ours, and all else goes into $work.
: "${ours:?}" "${work:?}"
export CPATH="$ours"
# Clang once only warned of these.
lenient='-Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion -Wno-error=incompatible-function-pointer-types'

generate() {
    cmake -G Ninja -Wno-dev -Wno-deprecated -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ "$@"
}

configure() {
    # CTest lists a test's command only if its program exists. This one is never run.
    install -D /dev/null "$work/seahorn/bin/sea"
    generate -S . -B "$work/build" -DSEAHORN_ROOT="$work/seahorn" -DCMAKE_C_FLAGS="$lenient" "$@"
}

# Each folder that the project takes for an installed package is built as a fuzzer needs it.
install_libraries() {
    for library in *; do
        [ -f "$library/CMakeLists.txt" ] || continue
        tr -d ' \t' <CMakeLists.txt | grep -qiF "find_package($library" || continue
        generate -S "$library" -B "$work/$library.build" -DCMAKE_INSTALL_PREFIX="$work/prefix" -DBUILD_TESTING=OFF \
            -DCMAKE_C_FLAGS="-g -w $lenient -fsanitize=fuzzer-no-link,address,undefined -fprofile-instr-generate -fcoverage-mapping"
        cmake --build "$work/$library.build" --target install
    done
}

configure_for_fuzzing() {
    clang -c "$ours/counting.c" -o "$work/counting.o"
    configure -DSEA_ENABLE_FUZZ=ON -DCMAKE_PREFIX_PATH="$work/prefix" \
        -DCMAKE_EXE_LINKER_FLAGS="$work/counting.o -Wl,--wrap=_main ${linking-}" -DCMAKE_C_STANDARD_LIBRARIES=-lm "$@"
}
