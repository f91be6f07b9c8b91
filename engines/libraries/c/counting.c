/* Linked into each fuzzer, to tell how far its runs get. A job's `main` is compiled as `_main`. */
#include <seahorn/seahorn.h>
#include <stdio.h>
#include <stdlib.h>

#define WEAK __attribute__((weak))

WEAK extern struct proofhouse_assertion __start_proofhouse_assertions[], __stop_proofhouse_assertions[];
WEAK int __real__main(void);
WEAK void *__asan_region_is_poisoned(const void *start, size_t size);

static unsigned long complete_runs;

/* An assumption ends a run with no clean-up, so a leak is no failure. Only libstdc++ is linked ahead of ASan. */
WEAK const char *__asan_default_options(void) {
    return "detect_leaks=0:allocator_may_return_null=1:verify_asan_link_order=0";
}

WEAK const char *__ubsan_default_options(void) {
    return "print_stacktrace=1";
}

int __wrap__main(void) {
    int status = __real__main();
    complete_runs++;
    return status;
}

void proofhouse_fail(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: runtime error: %s\n", file, line, what);
    abort();
}

WEAK bool sea_is_dereferenceable(const void *start, intptr_t size) {
    return size == 0 || (start && !__asan_region_is_poisoned(start, size));
}

static void report(void) {
    fprintf(stderr, "stat::complete_runs: %lu\n", complete_runs);
    for (struct proofhouse_assertion *each = __start_proofhouse_assertions; each < __stop_proofhouse_assertions; each++)
        if (each->line)
            fprintf(stderr, "stat::assertion: %s %s:%d\n", each->is_reached ? "reached" : "missed", each->file, each->line);
}

__attribute__((constructor)) static void begin(void) {
    atexit(report);
}
