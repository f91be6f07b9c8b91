#pragma once
#include <ring.h>

/* Gives a ring whose fields have any values its buffer, and leaves out those that are not valid. */
void make_valid(struct ring *ring);
uint8_t nondet_byte(void);
