#include <nondet.h>
#include <seahorn/seahorn.h>
#include <stdlib.h>

size_t any_size(size_t most) {
    size_t size = nd_uint8_t();
    assume(size <= most);
    return size;
}

void *any_buffer(size_t size) {
    void *buffer = malloc(size);
    assume(buffer);
    memhavoc(buffer, size);
    return buffer;
}
