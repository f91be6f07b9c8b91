/* Reads a number in binary digits, and writes its four bytes. The bug: a large one overflows. */
#include "system.h"

static unsigned char byte;
static int result;

void _start(void) {
    long file = open_input();
    int number = 0;
    while (read_input(file, &byte, 1) == 1) {
        if (byte < '0' || byte > '1')
            exit_with(2);
        number = number + number + (byte - '0');
    }
    result = number;
    write_output(&result, sizeof result);
    exit_with(0);
}
