/* Takes a harness's choices from the fuzzer's input, and zeros once that is used up. */
#include <nondet.h>
#include <setjmp.h>
#include <stdbool.h>

static const uint8_t *unread, *end;
static jmp_buf left_out;

uint8_t nd_uint8_t(void) {
    return unread < end ? *unread++ : 0;
}

void memhavoc(void *start, size_t size) {
    for (uint8_t *byte = start; size > 0; size--)
        *byte++ = nd_uint8_t();
}

void __SEA_assume(bool holds) {
    if (!holds)
        longjmp(left_out, 1);
}

int main(void);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unread = data;
    end = size ? data + size : data;
    return setjmp(left_out) ? 0 : main();
}
