#include "any_buffer.h"

#include <proofhouse.h>
#include <stdlib.h>

void harness(void) {
    struct buffer buffer = any_buffer();
    const size_t length = buffer.length;
    ANY(size_t, count);
    const uint8_t first_kept = count < length ? buffer.bytes[count] : 0;

    buffer_drop_front(&buffer, count);

    if (count < length)
        assert(buffer.length == length - count && buffer.bytes[0] == first_kept);
    else
        assert(buffer.length == 0);
    free(buffer.bytes);
}
