#include "buffer.h"

#include <proofhouse.h>

void harness(void) {
    uint8_t storage[8];
    ANY_UP_TO(size_t, capacity, sizeof storage);
    struct buffer buffer;

    buffer_init(&buffer, storage, capacity);

    assert(buffer.bytes == storage && buffer.capacity == capacity);
    assert(buffer.length == 0);
}
