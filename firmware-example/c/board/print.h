/* Text on the UART. printf would link double-precision routines. */

#ifndef PRINT_H
#define PRINT_H

#include <stdint.h>

void print(const char *text);

void print_count(uint32_t count);

/* Prints a label, then a number of less than 10^9 to five decimal places. */
void print_number(const char *label, float number);

#endif
