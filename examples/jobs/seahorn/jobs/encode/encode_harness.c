#include <bounds.h>
#include <hex.h>
#include <nondet.h>
#include <seahorn/seahorn.h>

int main(void) {
    size_t count = any_size(MAX_BYTES), room = any_size(2 * MAX_BYTES);
    uint8_t *bytes = any_buffer(count);
    char *digits = any_buffer(room);

    if (hex_encode(bytes, count, digits, room) && count > 0)
        sassert(digits[0] >= '0' && digits[0] <= 'f');
    return 0;
}
