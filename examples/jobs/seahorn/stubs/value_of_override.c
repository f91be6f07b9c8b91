#include <nondet.h>

/* The job value_of shows that the real one stays in this range. */
int s_value_of(char digit) {
    return (int)any_size(16) - 1;
}
