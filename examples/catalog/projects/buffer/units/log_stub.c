#include "buffer.h"

#include <proofhouse.h>

void buffer_log(const char *message) {
    assert(message != NULL);
}
