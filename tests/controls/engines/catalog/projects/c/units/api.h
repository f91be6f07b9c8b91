int increment(int number);
void report(int number);

static inline int two(void) {
    return 2;
}
