# shellcheck shell=sh
# Builds a harness natively. Our own files are in $ours, and all else goes into $work.
: "${ours:?}" "${work:?}" "${sanitizers:?}" "${variables?}" "${libc:?}"

# C has no quantifiers, so each is taken to hold. Nor can an uninterpreted function be declared after its use.
as_plain_c() {
    awk '/^[a-z][a-z0-9_ ]*[ *]__CPROVER_uninterpreted_[^;=]*;$/ && $1 != "return" { $0 = "" } {
        rest = $0
        while (is_within ? match(rest, /[{}]/) : match(rest, /__CPROVER_(forall|exists)/)) {
            if (is_within) depth += substr(rest, RSTART, 1) == "{" ? 1 : -1
            else printf "%s1", substr(rest, 1, RSTART - 1)
            is_within = !is_within || depth > 0
            rest = substr(rest, RSTART + RLENGTH)
        }
        print is_within ? "" : rest
    }' "$1"
}

# The first argument is `weak` if other files may replace this one's functions. The second is a pattern for
# the static ones that they may call and replace too. The others are for Clang.
#
# C cannot name a variable from outside, so the call that fills one in goes into the LLVM text, where it is declared.
compile() {
    linkage=$1 exposed=$2 unit=$(mktemp "$work/unit.XXXXXX")
    shift 2
    clang -E -w -I "$ours" -include replay.h "$@" -o "$unit"
    as_plain_c "$unit" >"$unit.i"
    # shellcheck disable=SC2086
    clang -S -emit-llvm -O0 -g -w -fdeclspec -fno-builtin $sanitizers -Xclang -disable-llvm-passes -Wno-error=implicit-function-declaration \
        -Wno-error=int-conversion -Wno-error=incompatible-function-pointer-types "$unit.i" -o "$unit"
    awk -v variables="$variables" -v libc=" $libc " -v linkage="$linkage" -v exposed="$exposed" '
        BEGIN { count = split(variables, each, " "); for (n = 1; n <= count; n++) channel_of[each[n]] = n }
        NR == FNR {
            if (!/!DILocalVariable\(name: / || / arg: /) next
            split($0, quoted, "\""); match($0, / line: [0-9]+/)
            channel[$1] = channel_of[quoted[2] ":" substr($0, RSTART + 7, RLENGTH - 7)]
            next
        }
        /dbg[._]declare\((metadata )?ptr %/ {
            match($0, /ptr %[^,]+/); address = substr($0, RSTART, RLENGTH)
            match($0, /![0-9]+/); chosen = channel[substr($0, RSTART, RLENGTH)]
            if (chosen) print "  call void @proofhouse_declare(" address ", i32 " chosen ")"
        }
        /^define / {
            match($0, /@[^(]+/); name = substr($0, RSTART + 1, RLENGTH - 1)
            if ($2 == "internal" && name ~ exposed) sub(/internal/, "dso_local")
            if ($2 == "dso_local" && index(libc, " " name " ")) sub(/dso_local/, "available_externally")
            else if ($2 == "dso_local" && linkage == "weak") sub(/dso_local/, "weak dso_local")
        }
        { print }
        END { print "declare void @proofhouse_declare(ptr, i32)" }' "$unit" "$unit" >"$unit.ll"
    clang -c -w -fsanitize=address "$unit.ll" -o "$unit.o"
}

link_and_run() {
    # shellcheck disable=SC2086
    clang -g -w $sanitizers -I "$ours" "$ours/replay.c" "$work"/unit.*.o -lm -no-pie \
        -Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition -o "$work/reproduce"
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:handle_abort=1 UBSAN_OPTIONS=print_stacktrace=1 "$work/reproduce"
}
