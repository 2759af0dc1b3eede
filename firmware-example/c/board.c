#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#ifdef __ARM_FP /* The MPS2, a Cortex-M4F. */

#define COPROCESSOR_ACCESS REGISTER(0xe000ed88)
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)

static void start_peripherals(void) {
    COPROCESSOR_ACCESS |= 0xfU << 20; /* Turns the FPU on. */
    __asm__ volatile("dsb; isb");
    UART_DIVIDER = 25000000 / 115200;
    UART_CONTROL = 1;
    TIMER_RELOAD = UINT32_MAX;
    TIMER_CONTROL = 1;
}

static void write_byte(uint8_t byte) {
    UART_DATA = byte;
    while (UART_STATE & 1) {
    }
}

uint32_t board_ticks(void) { return ~TIMER_VALUE; }

#else /* The micro:bit, a Cortex-M0. */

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

static void start_peripherals(void) {
    UART_ENABLE = ENABLED;
    UART_START_TX = 1;
    TIMER_WIDTH = THIRTY_TWO_BITS;
    TIMER_PRESCALER = 0;
    TIMER_START = 1;
}

static void write_byte(uint8_t byte) {
    UART_TX_DATA = byte;
    while (!UART_SENT) {
    }
    UART_SENT = 0;
}

uint32_t board_ticks(void) {
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}

#endif

void board_write(const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        write_byte(((const uint8_t *)bytes)[i]);
    }
}

_Noreturn void board_exit(int status) {
    /* Semihosting's SYS_EXIT_EXTENDED, with the reason "application exit". */
    const uint32_t block[] = {0x20026, (uint32_t)status};
    for (;;) {
        __asm__ volatile("movs r0, #0x20; mov r1, %0; bkpt 0xab" ::"r"(block)
                         : "r0", "r1", "memory");
    }
}

extern uint32_t data_load[], data_start[], data_end[], bss_end[], stack_start[];
int main(void);

void reset(void) {
    const uint32_t *initial = data_load;
    for (volatile uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? *initial++ : 0;
    }
    start_peripherals();
    board_exit(main());
}

static void fault(void) { board_exit(139); }

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_start, {reset, fault, fault}};
