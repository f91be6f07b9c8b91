#include "buffer.h"

/* It breaks no assertion, but only because it never appends. */
bool buffer_append(struct buffer *buffer, const uint8_t *bytes, size_t count) {
    (void)buffer, (void)bytes, (void)count;
    return false;
}
