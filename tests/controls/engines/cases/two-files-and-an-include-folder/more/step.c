#define _POSIX_C_SOURCE 200809L
#include <step.h>
#include <unistd.h>

int step(void) {
    return 1;
}
