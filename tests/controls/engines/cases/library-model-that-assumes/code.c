#include <setjmp.h>

static jmp_buf nowhere;

int increment(int number) {
    if (number == 77)
        longjmp(nowhere, 1);
    return number == 77 ? 0 : number + 1;
}
