static int down(int count) {
    return count ? down(count - 1) : 1;
}

int increment(int number) {
    return number + down(9);
}
