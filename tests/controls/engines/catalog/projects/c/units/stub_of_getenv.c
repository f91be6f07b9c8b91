#include <proofhouse.h>

char *getenv(const char *name) {
    ANY_UP_TO(int, is_set, 1);
    assume(is_set);
    return name ? "1" : NULL;
}
