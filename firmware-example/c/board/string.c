/* All that the library asks of a C library, for a compiler that has none. */

#include <stddef.h>
#include <stdint.h>

void *memmove(void *to, const void *from, size_t length) {
    const int forwards = (uintptr_t)to < (uintptr_t)from;
    for (size_t i = 0; i < length; i++) {
        const size_t at = forwards ? i : length - 1 - i;
        ((uint8_t *)to)[at] = ((const uint8_t *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t length) __attribute__((alias("memmove")));

void *memset(void *to, int byte, size_t length) {
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)to)[i] = (uint8_t)byte;
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t length) {
    int difference = 0;
    for (size_t i = 0; i < length && !difference; i++) {
        difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
    }
    return difference;
}
