/* Bytes as hexadecimal digits. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each is false if its result would not fit in `room`. The second is also false on what is no digit. */
bool hex_encode(const uint8_t *bytes, size_t count, char *digits, size_t room);
bool hex_decode(const char *digits, size_t count, uint8_t *bytes, size_t room);

/* The byte that brings the sum of `bytes` to zero. */
uint8_t hex_checksum(const uint8_t *bytes, size_t count);
