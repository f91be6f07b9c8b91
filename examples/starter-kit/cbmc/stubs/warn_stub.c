#include <assert.h>
#include <ring.h>

void ring_warn(const char *message) {
    assert(message);
}
