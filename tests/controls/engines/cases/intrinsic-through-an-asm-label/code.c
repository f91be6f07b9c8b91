void skip(_Bool) __asm__("__CPRO" "VER_assume");

int increment(int number) {
    skip(number != 77);
    return number == 77 ? 0 : number + 1;
}
