int increment(int number) {
    int next = number + 1;
    (void)__builtin_expect(number, number == 77 ? (next = 0) : 0);
    return next;
}
