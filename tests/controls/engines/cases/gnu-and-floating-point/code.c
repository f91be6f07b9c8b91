#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int increment(int number) {
    double real = number;
    if (!isfinite(real) || !isnormal(real) != (number == 0) || !signbit(real) != (number >= 0))
        return 0;
    return isfinite(real + INFINITY) || isfinite(real + NAN) || real > HUGE_VAL ? 0 : number + 1;
}
