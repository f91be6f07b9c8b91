#include "buffer.h"

void buffer_init(struct buffer *buffer, uint8_t *storage, size_t capacity) {
    *buffer = (struct buffer){storage, 0, capacity};
}

bool buffer_append(struct buffer *buffer, const uint8_t *bytes, size_t count) {
    if (count > buffer->capacity - buffer->length)
        return false;
    for (size_t at = 0; at < count; at++)
        buffer->bytes[buffer->length++] = bytes[at];
    return true;
}

void buffer_drop_front(struct buffer *buffer, size_t count) {
    if (count >= buffer->length) {
        buffer->length = 0;
        return;
    }
    buffer->length -= count;
    for (size_t at = 0; at < buffer->length; at++)
        buffer->bytes[at] = buffer->bytes[at + count];
}
