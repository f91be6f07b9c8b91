int increment(int number) {
    return number * 4 / 4 + 1;
}
