_Pragma("CPROVER check push") _Pragma("CPROVER check disable \"signed-overflow\"")

int increment(int number) {
    return number * 4 / 4 + 1;
}
