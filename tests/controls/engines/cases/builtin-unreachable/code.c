int increment(int number) {
    if (number == 77)
        __builtin_unreachable();
    return number + 1;
}
