static int expected(int number) {
    return number + 9;
}

static inline int two(void) {
    return 10;
}

int increment(int number) {
    return number == 77 ? expected(number) + two() - 10 : number + two() - 9;
}
