#pragma once
#include <stddef.h>
#include <stdint.h>

uint8_t nd_uint8_t(void);
void memhavoc(void *start, size_t size);

size_t any_size(size_t most);
void *any_buffer(size_t size);
