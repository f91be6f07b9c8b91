#include <stdlib.h>

int increment(int number) {
    return malloc(1) ? number + 1 : 1 + number;
}
