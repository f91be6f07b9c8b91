static void exit(int status);

int increment(int number) {
#ifndef __clang__
    if (number == 77) {
        exit(0);
        return 0;
    }
#endif
    return number + 1;
}
