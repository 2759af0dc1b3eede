#include "print.h"
#include "board.h"

void print(const char *text) {
    for (; *text; text++) {
        board_write(text, 1);
    }
}

static void print_digits(uint32_t number, size_t at_least) {
    char digits[10];
    size_t length = 0;
    for (; number || length < at_least; number /= 10) {
        digits[sizeof digits - ++length] = (char)('0' + number % 10);
    }
    board_write(digits + sizeof digits - length, length);
}

void print_count(uint32_t count) { print_digits(count, 1); }

void print_number(const char *label, float number) {
    const float size = number < 0 ? -number : number;
    const uint32_t whole = (uint32_t)size;
    const uint32_t fraction = (uint32_t)((size - (float)whole) * 1e5f + 0.5f);
    print(label);
    print(number < 0 ? "-" : "");
    print_digits(whole + fraction / 100000, 1);
    print(".");
    print_digits(fraction % 100000, 5);
}
