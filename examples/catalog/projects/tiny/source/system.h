/* The four system calls that the targets use. There is no C library, and no stack. */

static inline long system_call(long number, long first, const void *second, long third) {
    register long a7 __asm__("a7") = number, a0 __asm__("a0") = first, a2 __asm__("a2") = third;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
    return a0;
}

static inline long open_input(void) { return system_call(56, -100, "input.bin", 0); }

static inline long read_input(long file, void *to, long size) { return system_call(63, file, to, size); }

static inline void write_output(const void *from, long size) { system_call(64, 1, from, size); }

static inline _Noreturn void exit_with(long status) {
    system_call(93, status, 0, 0);
    __builtin_unreachable();
}
