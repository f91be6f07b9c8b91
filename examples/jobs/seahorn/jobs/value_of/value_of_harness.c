#include <bounds.h>
#include <hex.h>
#include <nondet.h>
#include <seahorn/seahorn.h>

int s_value_of(char digit);

int main(void) {
    int value = s_value_of(nd_uint8_t());
    sassert(value >= -1 && value < 16);
    return 0;
}
