/* The table behind the macros of <ctype.h> in the "C" locale, which CBMC has no model of. It starts at -128. */
#include <ctype.h>

#define WITHIN(c, first, last) ((c) >= (first) && (c) <= (last))
#define LETTER(c) (WITHIN(c, 'A', 'Z') || WITHIN(c, 'a', 'z'))
#define DIGIT(c) WITHIN(c, '0', '9')
#define CLASSES(c)                                                                                            \
    (WITHIN(c, 'A', 'Z') * _ISupper | WITHIN(c, 'a', 'z') * _ISlower | LETTER(c) * _ISalpha | DIGIT(c) * _ISdigit | \
     (DIGIT(c) || WITHIN(c, 'A', 'F') || WITHIN(c, 'a', 'f')) * _ISxdigit | (LETTER(c) || DIGIT(c)) * _ISalnum |   \
     ((c) == ' ' || WITHIN(c, '\t', '\r')) * _ISspace | ((c) == ' ' || (c) == '\t') * _ISblank |                  \
     WITHIN(c, ' ', '~') * _ISprint | WITHIN(c, '!', '~') * _ISgraph | ((c) < ' ' || (c) == 127) * _IScntrl |      \
     (WITHIN(c, '!', '~') && !LETTER(c) && !DIGIT(c)) * _ISpunct)
#define FOUR(c) CLASSES(c), CLASSES(c + 1), CLASSES(c + 2), CLASSES(c + 3)
#define SIXTEEN(c) FOUR(c), FOUR(c + 4), FOUR(c + 8), FOUR(c + 12)
#define SIXTY_FOUR(c) SIXTEEN(c), SIXTEEN(c + 16), SIXTEEN(c + 32), SIXTEEN(c + 48)

static const unsigned short table[384] = {[128] = SIXTY_FOUR(0), SIXTY_FOUR(64)};
static const unsigned short *from_zero = table + 128;

const unsigned short **__ctype_b_loc(void) {
    return &from_zero;
}
