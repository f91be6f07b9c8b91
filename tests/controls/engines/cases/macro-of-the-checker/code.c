int increment(int number) {
#if defined(__NO_CTYPE) || defined(__STDC_NO_VLA__) || defined(__builtin_expect) || defined(__clang__)
    return number + 1;
#else
    return number + 2;
#endif
}
