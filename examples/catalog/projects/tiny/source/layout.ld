/* One segment of code and one of data. Nothing that names the compiler is kept. */
PHDRS { code PT_LOAD FILEHDR PHDRS FLAGS(5); data PT_LOAD FLAGS(6); }
SECTIONS {
    . = 0x10000 + SIZEOF_HEADERS;
    .text : { *(.text*) *(.rodata*) } :code
    . = 0x20000 + . % 0x1000;
    .data : { *(.sbss*) *(.bss*) } :data
    /DISCARD/ : { *(.comment .riscv.attributes .eh_frame .note*) }
}
