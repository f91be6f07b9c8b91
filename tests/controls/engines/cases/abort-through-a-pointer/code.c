#include <stdlib.h>

static void (*volatile leave)(void) = abort;

int increment(int number) {
    if (number == 77)
        leave();
    return number == 77 ? 0 : number + 1;
}
