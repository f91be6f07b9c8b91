#include <any_ring.h>
#include <assert.h>

void ring_count_harness(void) {
    struct ring ring;
    make_valid(&ring);
    __CPROVER_assume(ring.length > 0);

    assert(ring_count(&ring, ring.items[ring.first]) > 0);
}
