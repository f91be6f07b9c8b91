void missing(void);

int increment(int number) {
#ifdef __clang__
    missing();
#endif
    return number + 1;
}
