int increment(int number) {
    return number + 1;
}
