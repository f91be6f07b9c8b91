[[gnu::constructor]] static void early(void) {
}

int increment(int number) {
    return number + 1;
}
