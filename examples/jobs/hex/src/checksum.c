#include <hex.h>

uint8_t hex_checksum(const uint8_t *bytes, size_t count) {
    uint8_t sum = 0;
    for (size_t at = 0; at < count; at++)
        sum -= bytes[at];
    return sum;
}
