#include <hex.h>

static int s_value_of(char digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

bool hex_encode(const uint8_t *bytes, size_t count, char *digits, size_t room) {
    if (count > room / 2)
        return false;
    for (size_t at = 0; at < 2 * count; at++)
        digits[at] = "0123456789abcdef"[bytes[at / 2] >> (at % 2 ? 0 : 4) & 15];
    return true;
}

bool hex_decode(const char *digits, size_t count, uint8_t *bytes, size_t room) {
    if (count % 2 == 1 || count / 2 > room)
        return false;
    for (size_t at = 0; at < count; at += 2) {
        int high = s_value_of(digits[at]), low = s_value_of(digits[at + 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[at / 2] = high * 16 + low;
    }
    return true;
}
