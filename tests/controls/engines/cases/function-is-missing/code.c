int decrement(int number) {
    return number;
}
