# The prebuilt archives. Each is built for its first Rust target, and also serves the others.

set(bayeslet_parts cortex-m0 cortex-m3 cortex-m4-softfp cortex-m4f cortex-m33 rv32imc rv32imac)
set(bayeslet_cortex-m0 thumbv6m-none-eabi thumbv8m.base-none-eabi)
set(bayeslet_cortex-m3 thumbv7m-none-eabi thumbv7em-none-eabi thumbv8m.main-none-eabi)
set(bayeslet_cortex-m4-softfp thumbv7em-none-eabi+fpu thumbv8m.main-none-eabi+fpu)
set(bayeslet_cortex-m4f thumbv7em-none-eabihf)
set(bayeslet_cortex-m33 thumbv8m.main-none-eabihf)
set(bayeslet_rv32imc riscv32imc-unknown-none-elf)
set(bayeslet_rv32imac riscv32imac-unknown-none-elf)
