#include "any_buffer.h"

#include <proofhouse.h>
#include <stdlib.h>

void harness(void) {
    struct buffer buffer = any_buffer();
    ANY(size_t, offset);
    uint16_t value = 0;

    bool was_read = buffer_read_u16(&buffer, offset, &value);

    assert(was_read == (buffer.length >= 2 && offset <= buffer.length - 2));
    if (was_read)
        assert(value == 256 * buffer.bytes[offset] + buffer.bytes[offset + 1]);
    free(buffer.bytes);
}
