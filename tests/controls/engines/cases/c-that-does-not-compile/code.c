int increment(int number) {
    return missing;
}
