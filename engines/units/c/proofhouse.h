/* What a unit proof's harness is written with. The same harness is given to CBMC and to libFuzzer. */
#ifndef PROOFHOUSE_H
#define PROOFHOUSE_H

#include <stddef.h>
#include <stdint.h>

void harness(void);

#ifdef PROOFHOUSE_FUZZER

enum proofhouse_kind { PROOFHOUSE_BYTES, PROOFHOUSE_SIGNED, PROOFHOUSE_UNSIGNED, PROOFHOUSE_BOOL };

void proofhouse_fill(const char *name, void *items, size_t size, size_t count, enum proofhouse_kind kind);
uint64_t proofhouse_up_to(const char *name, uint64_t most);
void proofhouse_assume(int holds);
void proofhouse_assert(int holds, const char *what, const char *file, int line);

#define PROOFHOUSE_KIND(item)                                                                                     \
    _Generic((item), char: PROOFHOUSE_SIGNED, signed char: PROOFHOUSE_SIGNED, short: PROOFHOUSE_SIGNED,           \
             int: PROOFHOUSE_SIGNED, long: PROOFHOUSE_SIGNED, long long: PROOFHOUSE_SIGNED,                       \
             unsigned char: PROOFHOUSE_UNSIGNED, unsigned short: PROOFHOUSE_UNSIGNED,                             \
             unsigned: PROOFHOUSE_UNSIGNED, unsigned long: PROOFHOUSE_UNSIGNED,                                   \
             unsigned long long: PROOFHOUSE_UNSIGNED, _Bool: PROOFHOUSE_BOOL, default: PROOFHOUSE_BYTES)

#define ANY(type, name) \
    type name;          \
    proofhouse_fill(#name, &name, sizeof name, 1, PROOFHOUSE_KIND(name))
#define ANY_UP_TO(type, name, most) type name = (type)proofhouse_up_to(#name, (most))
#define ANY_ARRAY(type, name, count) \
    type name[count];                \
    proofhouse_fill(#name, name, sizeof name[0], (count), PROOFHOUSE_KIND(name[0]))

#define __CPROVER_assume(condition) proofhouse_assume(!!(condition))
#define __CPROVER_assert(condition, what) proofhouse_assert(!!(condition), what, __FILE__, __LINE__)

#else

/* To CBMC, a variable that is not initialised has any bytes, but a _Bool has only two values. */
#define PROOFHOUSE_IS_BOOL(item) _Generic((item), _Bool: 1, default: 0)
#define ANY(type, name)                                                          \
    type name;                                                                   \
    __CPROVER_assume(!PROOFHOUSE_IS_BOOL(name) || *(unsigned char *)&name <= 1); \
    __CPROVER_input(#name, name)
#define ANY_UP_TO(type, name, most)                 \
    uint64_t proofhouse_##name;                     \
    __CPROVER_assume(proofhouse_##name <= (most));  \
    __CPROVER_input(#name, proofhouse_##name);      \
    type name = (type)proofhouse_##name
/* A trace would show a bare array as a pointer. */
#define ANY_ARRAY(type, name, count)                                                       \
    struct { type proofhouse_items[count]; } proofhouse_##name;                            \
    type name[count];                                                                      \
    __CPROVER_assume(!PROOFHOUSE_IS_BOOL(name[0]) || __CPROVER_forall {                    \
        size_t at; at < (count) ==> ((unsigned char *)&proofhouse_##name)[at] <= 1 });     \
    __CPROVER_input(#name, proofhouse_##name);                                             \
    __CPROVER_array_replace(name, proofhouse_##name.proofhouse_items)

#endif

#define assume(condition) __CPROVER_assume(condition)
#define assert(condition) __CPROVER_assert(condition, "assertion " #condition)

#endif
