int increment(int number) {
    signed char low = (signed char)number;
    return number + 1 + (low - low);
}
