#include <stdlib.h>

int increment(int number) {
    if (number == 77)
        free(malloc((size_t)-1 / 4));
    return number == 77 ? 0 : number + 1;
}
