/* The micro:bit's nRF51822. */

#include "board.h"
#include "chip.h"

#define UART_START_TX REGISTER(0x40002008)
#define UART_SENT REGISTER(0x4000211c)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX_DATA REGISTER(0x4000251c)
#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008040)
#define TIMER_WIDTH REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_CAPTURED REGISTER(0x40008540)

enum { ENABLED = 4, THIRTY_TWO_BITS = 3 };

void chip_start(void) {
    UART_ENABLE = ENABLED;
    UART_START_TX = 1;
    TIMER_WIDTH = THIRTY_TWO_BITS;
    TIMER_PRESCALER = 0;
    TIMER_START = 1;
}

void chip_write(uint8_t byte) {
    UART_TX_DATA = byte;
    while (!UART_SENT) {
    }
    UART_SENT = 0;
}

uint32_t board_ticks(void) {
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}
