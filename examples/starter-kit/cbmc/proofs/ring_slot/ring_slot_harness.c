#include <any_ring.h>
#include <assert.h>

size_t __CPROVER_file_local_ring_c_slot(const struct ring *ring, size_t place);

void ring_slot_harness(void) {
    struct ring ring;
    make_valid(&ring);
    size_t place;
    __CPROVER_assume(place < ring.capacity);

    assert(__CPROVER_file_local_ring_c_slot(&ring, place) < ring.capacity);
}
