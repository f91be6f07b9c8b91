void elsewhere(void);

int increment(int number) {
    if (number == 77)
        elsewhere();
    return number + 1;
}
