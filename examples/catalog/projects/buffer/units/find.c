#include "any_buffer.h"

#include <proofhouse.h>
#include <stdlib.h>

void harness(void) {
    struct buffer buffer = any_buffer();
    ANY(uint8_t, byte);

    size_t found = buffer_find(&buffer, byte);

    assert(found <= buffer.length);
    if (found < buffer.length)
        assert(buffer.bytes[found] == byte);
    for (size_t at = 0; at < found; at++)
        assert(buffer.bytes[at] != byte);
    free(buffer.bytes);
}
