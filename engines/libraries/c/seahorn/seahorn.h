/* What a job's harness expects of SeaHorn's header, for CBMC, for a fuzzer, and for the replay of a failure. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define SEA_NONDET_FN_ATTR
#define sea_is_deref sea_is_dereferenceable

#ifdef __cplusplus
extern "C" {
#endif

void __VERIFIER_error(void);
void __VERIFIER_assume(int holds);
void __VERIFIER_assert(bool holds);
void __SEA_assume(bool holds);
bool sea_is_dereferenceable(const void *start, intptr_t size);

/* These ask about SeaHorn's own record of memory, and nothing here defines them. */
bool sea_is_modified(char *start);
void sea_reset_modified(char *start);
void sea_tracking_on(void);
void sea_tracking_off(void);

struct proofhouse_assertion {
    const char *file;
    int line;
    int is_reached;
};

void proofhouse_fail(const char *what, const char *file, int line);

#ifdef __cplusplus
}
#endif

#if defined PROOFHOUSE_CBMC || defined PROOFHOUSE_REPLAY

#define assume(condition) __CPROVER_assume(condition)
#define sassert(condition) __CPROVER_assert(condition, "assertion " #condition)

#else

#define assume __SEA_assume
/* It does not go through the repository's own function, which NDEBUG may have turned off. */
#define sassert(condition)                                                                                     \
    ({                                                                                                         \
        __attribute__((used, section("proofhouse_assertions"))) static struct proofhouse_assertion proofhouse_ = \
            {__FILE__, __builtin_constant_p(condition) ? 0 : __LINE__, 0};                                     \
        proofhouse_.is_reached = 1;                                                                            \
        (condition) ? (void)0 : proofhouse_fail("assertion " #condition, __FILE__, __LINE__);                  \
    })

#endif
