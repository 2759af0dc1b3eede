/* What board.c and each chip's file give one another. */

#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* The exit status after a processor fault, which a shell would give for a bad address. */
enum { FAULT = 139 };

/* Starts the UART and the timer. */
void chip_start(void);

void chip_write(uint8_t byte);

/* Sets up the statics, and runs main. */
_Noreturn void board_start(void);

#endif
