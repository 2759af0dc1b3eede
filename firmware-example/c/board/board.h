/* Start-up, UART and timer of the emulated boards. */

#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* Sends bytes over the UART. */
void board_write(const void *bytes, size_t length);

/* A wrapping count, at 10 to 25 MHz. */
uint32_t board_ticks(void);

/* Stops the emulator with this exit status, as returning from main does. */
_Noreturn void board_exit(int status);

/* The stack's lowest word, from the linker script. */
extern uint32_t stack_end[];

#endif
