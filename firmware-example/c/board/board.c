#include "board.h"
#include "chip.h"

void board_write(const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        chip_write(((const uint8_t *)bytes)[i]);
    }
}

extern uint32_t data_load[], data_start[], data_end[], bss_end[];
int main(void);

_Noreturn void board_start(void) {
    const uint32_t *initial = data_load;
    for (volatile uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? *initial++ : 0;
    }
    chip_start();
    board_exit(main());
}
