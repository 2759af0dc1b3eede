/* The vector table and the exit of any Cortex-M. */

#include "board.h"
#include "chip.h"

#define COPROCESSOR_ACCESS REGISTER(0xe000ed88)

_Noreturn void board_exit(int status) {
    /* Semihosting's SYS_EXIT_EXTENDED, with the reason "application exit". */
    const uint32_t block[] = {0x20026, (uint32_t)status};
    for (;;) {
        __asm__ volatile("movs r0, #0x20; mov r1, %0; bkpt 0xab" ::"r"(block)
                         : "r0", "r1", "memory");
    }
}

void reset(void) {
#ifdef __ARM_FP
    COPROCESSOR_ACCESS |= 0xfU << 20; /* Turns the FPU on. */
    __asm__ volatile("dsb; isb");
#endif
    board_start();
}

static void fault(void) { board_exit(FAULT); }

extern uint32_t stack_start[];

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_start, {reset, fault, fault}};
