#include "buffer.h"

#define MAX_CAPACITY 8

/* Any valid buffer of up to MAX_CAPACITY bytes. Its storage is on the heap, and not a byte too large. */
struct buffer any_buffer(void);
