#include <any_ring.h>
#include <assert.h>

void ring_pop_harness(void) {
    struct ring ring;
    make_valid(&ring);
    size_t length = ring.length;
    uint8_t oldest = ring.items[ring.first], item;

    if (ring_pop(&ring, &item))
        assert(item == oldest && ring.length == length - 1);
    assert(ring_is_valid(&ring));
}
