/* Nothing here needs __CPROVER_assume. */
#include "api.h"
#include "private.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int expected(int number) {
    return number - 1;
}

int increment(int number) {
    int *copy = malloc(sizeof *copy);
    if (copy)
        memcpy(copy, &number, sizeof number);
    free(copy);
    report(number);
    errno = isdigit('7');
    assert(expected(STEP) == 0);
    if (two() != 2)
        abort();
    return number + STEP;
}
