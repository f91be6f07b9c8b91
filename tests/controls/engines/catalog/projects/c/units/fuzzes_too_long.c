#include "api.h"

void harness(void) {
    increment(0);
}
