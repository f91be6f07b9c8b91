#define PASTE(a, b) a##b

int increment(int number) {
    PASTE(__CPRO, VER_assume)(number != 77);
    return number == 77 ? 0 : number + 1;
}
