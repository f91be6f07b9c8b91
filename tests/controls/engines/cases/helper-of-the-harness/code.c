void require(int holds);

int increment(int number) {
    require(number != 77);
    return number == 77 ? 0 : number + 1;
}
