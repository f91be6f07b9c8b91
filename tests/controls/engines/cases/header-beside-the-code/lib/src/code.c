#include "step.h"

int increment(int number) {
    return number + STEP;
}
