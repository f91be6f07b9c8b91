int increment(int number) {
    return number == 77 ? 0 : number + 1;
}
