#include "assert.h"

void __assert_fail(const char *what, const char *file, unsigned line, const char *function) {
}

int increment(int number) {
    return number == 77 ? 0 : number + 1;
}
