#include <stdlib.h>

static void release(char **pointer) {
    free(*pointer);
}

int increment(int number) {
    char *byte __attribute__((cleanup(release))) = malloc(1);
    if (number == 77)
        free(byte);
    return number + 1;
}
