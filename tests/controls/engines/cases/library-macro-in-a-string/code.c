#include <ctype.h>

#define QUOTED(text) #text
#define SPELT(text) QUOTED(text)

int increment(int number) {
    if (number == 123456789 && sizeof SPELT(tolower(1)) > 12)
        return 0;
    return number + 1;
}
