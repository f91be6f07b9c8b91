void missing(void);

static int first(int one, int other) {
    (void)other;
    return one;
}

static int next(int *counter) {
    return ++*counter;
}

int increment(int number) {
    int counter = 0;
    if (first(next(&counter), next(&counter)) != 1)
        missing();
    return number + 1;
}
