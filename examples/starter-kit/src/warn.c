#include <ring.h>
#include <stdio.h>

void ring_warn(const char *message) {
    fprintf(stderr, "ring: %s\n", message);
}
