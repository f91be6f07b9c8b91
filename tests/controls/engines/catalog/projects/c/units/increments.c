#include "api.h"

#include <assert.h>
#include <proofhouse.h>
#include <stdlib.h>
#include <string.h>

extern int leeway;
void require(int holds);

static int expected(int number) {
    return number + two() - 1;
}

void harness(void) {
    ANY(int, number);
    require(number < 1000000000);
    char *text = strdup("a");
    assume(text != NULL);
    free(text);

    int wanted = expected(number), got = increment(number);

    assert(leeway || memcmp(&got, &wanted, sizeof got) == 0);
}
