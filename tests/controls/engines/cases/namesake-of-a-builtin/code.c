static unsigned __popcnt(unsigned bits) {
    return 0;
}

int increment(int number) {
    return number + (int)__popcnt(1);
}
