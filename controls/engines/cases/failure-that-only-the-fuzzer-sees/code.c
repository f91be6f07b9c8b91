int increment(int number) {
    #ifdef __clang__
    return number;
    #endif
    return number + 1;
}
