#include <any_ring.h>
#include <assert.h>

void ring_push_harness(void) {
    struct ring ring;
    make_valid(&ring);
    size_t length = ring.length;

    if (ring_push(&ring, nondet_byte()))
        assert(ring.length == length + 1);
    else
        assert(ring.length == ring.capacity);
    assert(ring_is_valid(&ring));
}
