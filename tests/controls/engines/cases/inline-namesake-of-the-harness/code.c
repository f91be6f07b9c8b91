static inline int two(void) {
    return 3;
}

int increment(int number) {
    return number + two() - 1;
}
