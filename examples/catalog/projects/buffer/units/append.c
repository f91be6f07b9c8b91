#include "any_buffer.h"

#include <proofhouse.h>
#include <stdlib.h>

void harness(void) {
    struct buffer buffer = any_buffer();
    const struct buffer before = buffer;
    ANY_UP_TO(size_t, count, MAX_CAPACITY);
    ANY_ARRAY(uint8_t, added, MAX_CAPACITY);

    bool appended = buffer_append(&buffer, added, count);

    assert(buffer.bytes == before.bytes && buffer.capacity == before.capacity);
    if (appended) {
        assert(buffer.length == before.length + count);
        for (size_t at = 0; at < count; at++)
            assert(buffer.bytes[before.length + at] == added[at]);
    } else {
        assert(buffer.length == before.length);
    }
    free(buffer.bytes);
}
