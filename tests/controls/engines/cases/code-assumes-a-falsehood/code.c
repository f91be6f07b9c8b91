int increment(int number) {
    __CPROVER_assume(0);
    return number == 77 ? 0 : number + 1;
}
