void __builtin_assume(_Bool);

int increment(int number) {
    __builtin_assume(number != 77);
    return number == 77 ? 0 : number + 1;
}
