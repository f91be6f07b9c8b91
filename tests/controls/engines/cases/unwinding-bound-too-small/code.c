int increment(int number) {
    for (int turn = 0; number == 123456789 && turn < 9; turn++) {
    }
    return number + 1;
}
