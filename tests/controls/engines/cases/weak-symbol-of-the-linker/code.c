void mcount(void) __attribute__((weak));

int increment(int number) {
    return mcount ? number + 1 : number;
}
