static _Noreturn void vanish(void) {
}

int increment(int number) {
    if (number == 77)
        vanish();
    return number == 77 ? 0 : number + 1;
}
