/* Takes the place of the system's header in the catalog's files, where NDEBUG must turn nothing off. */
#include <proofhouse.h>

#define static_assert _Static_assert
