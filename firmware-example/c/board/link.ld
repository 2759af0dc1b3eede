/* The micro:bit's sizes, which every board has. toolchain.cmake gives the addresses. */
MEMORY {
    FLASH (rx) : ORIGIN = flash, LENGTH = 256K
    RAM (rw) : ORIGIN = ram, LENGTH = DEFINED(ram_size) ? ram_size : 16K
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.* .srodata*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data .data.* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss .bss.* .sbss* COMMON) . = ALIGN(4); bss_end = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}

data_load = LOADADDR(.data);
stack_end = bss_end;
stack_start = ORIGIN(RAM) + LENGTH(RAM);
