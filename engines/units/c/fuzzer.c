/* Runs a harness under libFuzzer. Its inputs are read in turn from the fuzzer's bytes, and are zero past their end. */
#include <proofhouse.h>

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint8_t *unread;
static size_t unread_size;
static jmp_buf assumption_failed;
static unsigned long complete_runs;
/* Set when one input is run again, to say what its values are. */
static FILE *values;

static void take(void *to, size_t size) {
    size_t taken = size < unread_size ? size : unread_size;
    memset(to, 0, size);
    if (taken > 0) {
        memcpy(to, unread, taken);
        unread += taken;
        unread_size -= taken;
    }
}

static void show(const uint8_t *item, size_t size, enum proofhouse_kind kind) {
    if (kind == PROOFHOUSE_BYTES) {
        fputs("bytes ", values);
        for (size_t at = 0; at < size; at++)
            fprintf(values, "%02x", item[at]);
        return;
    }
    uint64_t bits = kind == PROOFHOUSE_SIGNED && item[size - 1] >= 0x80 ? UINT64_MAX : 0;
    memcpy(&bits, item, size);
    fprintf(values, kind == PROOFHOUSE_SIGNED ? "%" PRId64 : "%" PRIu64, bits);
}

void proofhouse_fill(const char *name, void *items, size_t size, size_t count, enum proofhouse_kind kind) {
    uint8_t *bytes = items;
    take(bytes, size * count);
    for (size_t at = 0; kind == PROOFHOUSE_BOOL && at < count; at++)
        bytes[at] &= 1;
    for (size_t at = 0; values && at < count; at++) {
        if (at == 0)
            fprintf(values, "%s = %s", name, count > 1 ? "[" : "");
        show(bytes + at * size, size, kind);
        fputs(at + 1 < count ? ", " : count > 1 ? "]\n" : "\n", values);
    }
}

uint64_t proofhouse_up_to(const char *name, uint64_t most) {
    uint64_t value = 0;
    take(&value, most <= UINT8_MAX ? 1 : sizeof value);
    if (most < UINT64_MAX)
        value %= most + 1;
    if (values)
        fprintf(values, "%s = %" PRIu64 "\n", name, value);
    return value;
}

void proofhouse_assume(int holds) {
    if (!holds)
        longjmp(assumption_failed, 1);
}

void proofhouse_assert(int holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: runtime error: %s\n", file, line, what);
        abort();
    }
}

static void run(const uint8_t *data, size_t size) {
    unread = data;
    unread_size = size;
    if (setjmp(assumption_failed) == 0) {
        harness();
        complete_runs++;
    }
}

#ifdef PROOFHOUSE_REPLAY

/* Runs each file in a process of its own, whose counts of lines are added up when it exits. */
int main(int count, char **files) {
    static uint8_t data[4096];
    for (int next = 1; next < count; next++) {
        if (fork() == 0) {
            alarm(30);
            run(data, fread(data, 1, sizeof data, fopen(files[next], "rb")));
            return 0;
        }
        wait(NULL);
    }
}

#else

/* GCC reports each block by a call that libFuzzer no longer takes, so its edges are counted here. */
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t edges[1 << 13];
static uintptr_t last_block;

void proofhouse_block(void) {
    uintptr_t block = (uintptr_t)__builtin_return_address(0) * 0x9e3779b97f4a7c15u >> 40;
    edges[(block ^ last_block) % sizeof edges]++;
    last_block = block >> 1;
}

void __sanitizer_cov_trace_cmpf(float left, float right) {
    (void)left, (void)right;
}

void __sanitizer_cov_trace_cmpd(double left, double right) {
    (void)left, (void)right;
}

/* The global variables of the harness and the code. CBMC starts with their first values, and so must each run. */
extern uint64_t __start_proofhouse_state[], __stop_proofhouse_state[];

/* No memcpy, since ASan guards the gaps between the variables. */
static void reset_state(void) {
    static uint64_t *first;
    volatile uint64_t *state = __start_proofhouse_state;
    size_t count = __stop_proofhouse_state - __start_proofhouse_state;
    if (!first) {
        first = malloc(count * sizeof *first);
        for (size_t at = 0; at < count; at++)
            first[at] = state[at];
    }
    for (size_t at = 0; at < count; at++)
        state[at] = first[at];
}

static void report(void) {
    fprintf(stderr, "stat::complete_runs: %lu\n", complete_runs);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *path = getenv("PROOFHOUSE_VALUES");
    if (path && (values = fopen(path, "w")))
        setvbuf(values, NULL, _IONBF, 0);
    return atexit(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reset_state();
    last_block = 0;
    run(data, size);
    return 0;
}

#endif
