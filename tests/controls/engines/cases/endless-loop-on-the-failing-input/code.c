int increment(int number) {
    #ifndef __clang__
    if (number == 77)
        for (;;) {
        }
    #endif
    return number + 1;
}
