#pragma GCC diagnostic ignored "-Wvla"
static int next(int number, int unused[number == 77 ? number = 1 : 1]) {
    return number + 1;
}

int increment(int number) {
    return next(number, 0);
}
