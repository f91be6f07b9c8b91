static int pool[4];
static unsigned used;

int increment(int number) {
    int *slot = &pool[used++];
    *slot = number + 1;
    return *slot;
}
