/* Nothing here needs __CPROVER_assume. */
#include "api.h"
#include "private.h"

#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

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
    if (__builtin_expect(two() != 2, 0)) {
        fprintf(stderr, "%s: no asm here", __func__);
        abort();
    }
    return number + STEP;
}
