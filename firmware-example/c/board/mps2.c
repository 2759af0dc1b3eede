/* Arm's MPS2, with a Cortex-M3, M4 or M33. */

#include "board.h"
#include "chip.h"

#if __ARM_ARCH == 8 /* The AN505 image. */
#define UART 0x40200000
#else
#define UART 0x40004000
#endif

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(UART)
#define UART_STATE REGISTER(UART + 0x04)
#define UART_CONTROL REGISTER(UART + 0x08)
#define UART_DIVIDER REGISTER(UART + 0x10)

void chip_start(void) {
    UART_DIVIDER = 25000000 / 115200;
    UART_CONTROL = 1;
    TIMER_RELOAD = UINT32_MAX;
    TIMER_CONTROL = 1;
}

void chip_write(uint8_t byte) {
    UART_DATA = byte;
    while (UART_STATE & 1) {
    }
}

uint32_t board_ticks(void) { return ~TIMER_VALUE; }
