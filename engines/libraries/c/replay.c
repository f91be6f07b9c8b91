/* Gives a harness the values that CBMC chose. Each variable and each function has a channel, whose values come in turn. */
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALLOCATION, TAKEN = -1 };

struct choice {
    int channel;
    /* Null for an allocation that fails. */
    const char *bytes;
    size_t size;
};

static struct choice next(int channel);
static int has_failed;

#define RESULT_OF(function, channel)                         \
    __attribute__((weak)) unsigned long function(void) {     \
        unsigned long value = 0;                             \
        fill(&value, sizeof value, next(channel));           \
        return value;                                        \
    }

static void fill(void *to, size_t room, struct choice chosen) {
    memcpy(to, chosen.bytes, chosen.size < room ? chosen.size : room);
}

#include "choices.h"

static struct choice next(int channel) {
    for (size_t at = 0; at < sizeof choices / sizeof *choices; at++) {
        struct choice chosen = choices[at];
        if (chosen.channel == channel) {
            choices[at].channel = TAKEN;
            return chosen;
        }
    }
    return (struct choice){channel, "", 0};
}

void proofhouse_declare(void *variable, int channel) {
    fill(variable, -1, next(channel));
}

void *proofhouse_calloc(size_t count, size_t size) {
    return next(ALLOCATION).bytes ? calloc(count, size) : NULL;
}

void *proofhouse_malloc(size_t size) {
    struct choice chosen = next(ALLOCATION);
    char *block = chosen.bytes ? calloc(1, size) : NULL;
    if (block)
        fill(block, size, chosen);
    /* ASan allows one byte of an empty block. */
    if (block && size == 0)
        __asan_poison_memory_region(block, 1);
    return block;
}

int proofhouse_is_allocated(const void *start, size_t size) {
    return start && size < 1ul << 40 && !__asan_region_is_poisoned((void *)start, size);
}

void proofhouse_check(int holds, const char *what, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: runtime error: %s\n", file, line, what);
    __sanitizer_print_stack_trace();
    has_failed = 1;
}

void proofhouse_assume(int holds) {
    if (!holds)
        exit(has_failed);
}

/* UBSan calls this with each report. */
void __ubsan_on_report(void) {
    has_failed = 1;
}

__attribute__((weak)) int sea_is_dereferenceable(const void *start, size_t size) {
    return size == 0 || proofhouse_is_allocated(start, size);
}

__attribute__((weak)) void memhavoc(void *start, size_t size) {}

void HARNESS(void);

int main(void) {
    HARNESS();
    return has_failed;
}
