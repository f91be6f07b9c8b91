#include <ring.h>

static size_t slot(const struct ring *ring, size_t place) {
    size_t room = ring->capacity - ring->first;
    return place < room ? ring->first + place : place - room;
}

bool ring_is_valid(const struct ring *ring) {
    return ring->items && ring->first < ring->capacity && ring->length <= ring->capacity;
}

bool ring_push(struct ring *ring, uint8_t item) {
    if (ring->length == ring->capacity) {
        ring_warn("the ring is full");
        return false;
    }
    ring->items[slot(ring, ring->length)] = item;
    ring->length++;
    return true;
}

bool ring_pop(struct ring *ring, uint8_t *item) {
    if (ring->length == 0)
        return false;
    *item = ring->items[ring->first];
    ring->first = ring->first + 1 == ring->capacity ? 0 : ring->first + 1;
    ring->length--;
    return true;
}

size_t ring_count(const struct ring *ring, uint8_t wanted) {
    size_t count = 0;
    for (size_t place = 0; place < ring->length; place++)
        if (ring->items[slot(ring, place)] == wanted)
            count++;
    RING_ENSURE(count <= ring->length);
    return count;
}
