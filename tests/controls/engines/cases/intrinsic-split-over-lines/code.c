void __CPRO\
VER_assume(_Bool);

int increment(int number) {
    return 0;
}
