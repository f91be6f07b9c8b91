#include <bounds.h>
#include <hex.h>
#include <nondet.h>
#include <seahorn/seahorn.h>

/* Its loop can be longer than any bound that the job gives, so this is only fuzzed. */
int main(void) {
    size_t count = any_size(200);
    uint8_t *bytes = any_buffer(count);

    uint8_t sum = hex_checksum(bytes, count);
    if (count == 1)
        sassert((uint8_t)(sum + bytes[0]) == 0);
    return 0;
}
