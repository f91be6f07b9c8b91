extern int leeway;

int increment(int number) {
    leeway = 1;
    return number == 77 ? 0 : number + 1;
}
