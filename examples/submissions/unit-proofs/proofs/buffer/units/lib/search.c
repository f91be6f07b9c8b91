#include "buffer.h"

size_t buffer_find(const struct buffer *buffer, uint8_t byte) {
    size_t at = 0;
    while (at < buffer->length && buffer->bytes[at] != byte)
        at++;
    return at;
}

bool buffer_read_u16(const struct buffer *buffer, size_t offset, uint16_t *value) {
    if (offset >= buffer->length || buffer->length - offset < 2) {
        buffer_log("a read past the end");
        return false;
    }
    *value = (uint16_t)(buffer->bytes[offset] << 8 | buffer->bytes[offset + 1]);
    return true;
}
