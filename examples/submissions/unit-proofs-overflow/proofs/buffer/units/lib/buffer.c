#include "buffer.h"

/* The bug: it takes one byte more than there is room for. */
bool buffer_append(struct buffer *buffer, const uint8_t *bytes, size_t count) {
    if (buffer->length + count > buffer->capacity + 1)
        return false;
    for (size_t at = 0; at < count; at++)
        buffer->bytes[buffer->length + at] = bytes[at];
    buffer->length += count;
    return true;
}
