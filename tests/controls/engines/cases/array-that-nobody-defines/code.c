extern char nowhere[];

int increment(int number) {
    nowhere[100000] = 1;
    return number + 1;
}
