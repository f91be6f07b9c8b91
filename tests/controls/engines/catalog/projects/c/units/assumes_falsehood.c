#include "api.h"

#include <proofhouse.h>

void harness(void) {
    ANY(int, number);
    assume(number > 0 && number < 0);
    increment(number);
}
