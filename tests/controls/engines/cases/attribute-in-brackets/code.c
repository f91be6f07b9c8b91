static void spoil(int **result) {
    **result = 0;
}

int increment(int number) {
    int result = number + 1;
#ifndef __clang__
    {
        [[gnu::cleanup(spoil)]] int *pointer = &result;
    }
#endif
    return result;
}
