#include "api.h"

#include <proofhouse.h>

void harness(void) {
    ANY_UP_TO(int, number, 1000);
    assert(increment(number) == number + 1);
}
