#include "api.h"

#include <proofhouse.h>
#include <stdlib.h>

/* It holds only if each input is the same to both tools. */
void harness(void) {
    ANY(_Bool, flag);
    ANY_ARRAY(_Bool, flags, 3);
    ANY_ARRAY(char, bytes, 4);
    ANY(double, real);
    assume(real >= 0 && real < 1);
    assume(getenv("A") != NULL);
    assert(increment(flag + flags[2] + (int)real) <= 3);
    assert(increment((int)sizeof bytes) == 5);
}
