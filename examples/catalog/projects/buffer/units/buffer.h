/* A buffer of bytes, in storage that its user owns. */
#ifndef BUFFER_H
#define BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
    uint8_t *bytes;
    size_t length;
    size_t capacity;
};

void buffer_init(struct buffer *buffer, uint8_t *storage, size_t capacity);
/* Changes nothing, and returns false, if there is no room for all of them. */
bool buffer_append(struct buffer *buffer, const uint8_t *bytes, size_t count);
/* Drops them all if there are fewer than `count`. */
void buffer_drop_front(struct buffer *buffer, size_t count);
/* The place of the first such byte, or the buffer's length. */
size_t buffer_find(const struct buffer *buffer, uint8_t byte);
/* Reads two bytes, the high one first. Returns false if they are not both there. */
bool buffer_read_u16(const struct buffer *buffer, size_t offset, uint16_t *value);

/* The program that uses the library supplies this. */
void buffer_log(const char *message);

#endif
