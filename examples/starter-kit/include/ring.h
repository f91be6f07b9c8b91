/* A queue of bytes in a buffer of a fixed size. */
#ifndef RING_H
#define RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef CBMC
#define RING_ASSUME(condition) __CPROVER_assume(condition)
#define RING_ENSURE(condition) __CPROVER_assert(condition, #condition)
#else
#define RING_ASSUME(condition) ((void)0)
#define RING_ENSURE(condition) ((void)0)
#endif

struct ring {
    uint8_t *items;
    size_t capacity;
    size_t first;
    size_t length;
};

bool ring_is_valid(const struct ring *ring);
bool ring_push(struct ring *ring, uint8_t item);
bool ring_pop(struct ring *ring, uint8_t *item);
size_t ring_count(const struct ring *ring, uint8_t wanted);
void ring_warn(const char *message);

#endif
