#include "api.h"

void report(int number) {
    (void)number;
}
