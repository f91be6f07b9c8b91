/* What SeaHorn gives a job, in CBMC's terms. A repository's own definition goes first. */
#include <seahorn/seahorn.h>
#include <stddef.h>

void __VERIFIER_error(void) {
    __CPROVER_assert(0, "an error is reached");
}

void __VERIFIER_assert(bool holds) {
    __CPROVER_assert(holds, "assertion");
}

void __VERIFIER_assume(int holds) {
    __CPROVER_assume(holds);
}

void __SEA_assume(bool holds) {
    __CPROVER_assume(holds);
}

bool sea_is_dereferenceable(const void *start, intptr_t size) {
    return size == 0 || __CPROVER_r_ok(start, size);
}

void memhavoc(void *start, size_t size) {
    if (start && size > 0)
        __CPROVER_havoc_slice(start, size);
}

void sea_printf(const char *format, ...) {}

void sea_dsa_alias(const void *first, ...) {}

void *__builtin_memmove(void *to, const void *from, size_t size) {
    if (size > 0) {
        __CPROVER_assert(__CPROVER_r_ok(from, size), "the source of a copy is readable");
        __CPROVER_assert(__CPROVER_w_ok(to, size), "the destination of a copy is writable");
        char copied[size];
        __CPROVER_array_copy(copied, (const char *)from);
        __CPROVER_array_replace((char *)to, copied);
    }
    return to;
}

void *__builtin_memcpy(void *to, const void *from, size_t size) {
    return __builtin_memmove(to, from, size);
}
