#include <bounds.h>
#include <hex.h>
#include <nondet.h>
#include <seahorn/seahorn.h>

int main(void) {
    size_t count = any_size(2 * MAX_BYTES), room = any_size(MAX_BYTES);
    char *digits = any_buffer(count);
    uint8_t *bytes = any_buffer(room);

    if (hex_decode(digits, count, bytes, room))
        sassert(count % 2 == 0);
    return 0;
}
