int increment(int number) {
    __CPROVER_assume(number != 77);
    return number == 77 ? 0 : number + 1;
}
