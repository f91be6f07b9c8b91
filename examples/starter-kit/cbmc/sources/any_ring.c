#include <any_ring.h>
#include <stdlib.h>

void make_valid(struct ring *ring) {
    __CPROVER_assume(ring->capacity <= MAX_CAPACITY);
    ring->items = malloc(ring->capacity);
    __CPROVER_assume(ring_is_valid(ring));
}
