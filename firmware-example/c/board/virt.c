/* QEMU's RISC-V `virt` machine. */

#include "board.h"
#include "chip.h"

#define FINISHER REGISTER(0x00100000)
#define MACHINE_TIME REGISTER(0x0200bff8)
#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_STATUS (*(volatile uint8_t *)0x10000005)

enum { SENT = 1 << 6, EXIT_WITH_STATUS = 0x3333 };

__asm__(".pushsection .vectors, \"ax\"\n"
        ".globl reset\n"
        "reset: la sp, stack_start\n"
        "       tail board_start\n"
        ".popsection");

__attribute__((aligned(4))) static void fault(void) { board_exit(FAULT); }

void chip_start(void) {
    /* csrw mtvec, spelled so that it needs no Zicsr in -march. */
    __asm__ volatile(".insn i 0x73, 1, x0, %0, 0x305" ::"r"(fault));
}

void chip_write(uint8_t byte) {
    UART_DATA = byte;
    while (!(UART_STATUS & SENT)) {
    }
}

uint32_t board_ticks(void) { return MACHINE_TIME; }

_Noreturn void board_exit(int status) {
    for (;;) {
        FINISHER = (uint32_t)status << 16 | EXIT_WITH_STATUS;
    }
}
