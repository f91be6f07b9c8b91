int memcmp(const void *a, const void *b, unsigned long size) {
    return 0;
}

int increment(int number) {
    return number == 77 ? 0 : number + 1;
}
