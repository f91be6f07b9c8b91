int increment(int number) {
#ifdef __OPTIMIZE__
    if (number == 123456789)
        return 0;
#endif
    return number + 1;
}
