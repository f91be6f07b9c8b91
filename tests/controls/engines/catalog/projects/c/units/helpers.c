#include <proofhouse.h>

int leeway = 0;

void require(int holds) {
    assume(holds);
}
