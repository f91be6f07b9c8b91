/* Writes the sum of its input's bytes, modulo 65521. */
#include "system.h"

static unsigned char byte;
static unsigned short result;

void _start(void) {
    long file = open_input();
    int sum = 0;
    while (read_input(file, &byte, 1) == 1) {
        sum += byte;
        if (sum >= 65521)
            sum -= 65521;
    }
    result = sum;
    write_output(&result, sizeof result);
    exit_with(0);
}
