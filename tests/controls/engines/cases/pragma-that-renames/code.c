#pragma redefine_extname good bad

int increment(int number) {
    return number + 1;
}
