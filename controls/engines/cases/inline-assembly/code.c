int increment(int number) {
    #ifndef __clang__
    __asm__ ("" "hlt64");
    #endif
    return number + 1;
}
