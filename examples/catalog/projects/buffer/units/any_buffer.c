#include "any_buffer.h"

#include <proofhouse.h>
#include <stdlib.h>

struct buffer any_buffer(void) {
    ANY_UP_TO(size_t, capacity, MAX_CAPACITY);
    ANY_UP_TO(size_t, length, capacity);
    ANY_ARRAY(uint8_t, contents, MAX_CAPACITY);
    uint8_t *bytes = malloc(capacity);
    assume(bytes != NULL);
    for (size_t at = 0; at < length; at++)
        bytes[at] = contents[at];
    return (struct buffer){bytes, length, capacity};
}
