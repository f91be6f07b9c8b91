int increment(int number) {
    #ifndef __clang__
    __asm__ ("" "rex64");
    #endif
    return number + 1;
}
