static int add(int number, int _cdecl) {
    return _cdecl + number;
}

int increment(int number) {
#ifdef __clang__
    return number + 1;
#else
    return add(number + 1, number == 77);
#endif
}
