static int first(int one, int other) {
    (void)other;
    return one;
}

static int next(int *counter) {
    return ++*counter;
}

int increment(int number) {
    int counter = 0;
    return number + first(next(&counter), next(&counter));
}
