#include <ctype.h>

int increment(int number) {
    unsigned char byte = (unsigned char)number;
    int is_digit = byte >= '0' && byte <= '9';
    return number + (!isdigit(byte) == !is_digit && isalpha('a') && !isspace('a') && tolower('A') == 'a');
}
