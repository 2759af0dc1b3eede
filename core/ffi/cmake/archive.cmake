# Writes libbayeslet_ffi.a, with nothing in it but our own functions, to the current folder:
#
#   cmake -D BAYESLET_TARGET=thumbv7em-none-eabihf -P archive.cmake
#
# Cargo's archive also holds Rust's memcpy, sinf, soft float and hundreds more, which the linker
# would take in place of the application's. AR, OBJCOPY and BAYESLET_CARGO_DIR are optional.

cmake_minimum_required(VERSION 3.13...3.31)
if(NOT BAYESLET_TARGET)
  message(FATAL_ERROR "Set BAYESLET_TARGET to a Rust target, such as thumbv7em-none-eabihf")
endif()
if(NOT BAYESLET_CARGO_DIR)
  set(BAYESLET_CARGO_DIR cargo)
endif()
get_filename_component(BAYESLET_CARGO_DIR "${BAYESLET_CARGO_DIR}" ABSOLUTE)

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output)
  if(status)
    string(REPLACE ";" " " command "${ARGV}")
    message(FATAL_ERROR "bayeslet: this failed (${status}): ${command}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

string(REGEX REPLACE "\\+fpu$" "" target "${BAYESLET_TARGET}")
if(BAYESLET_TARGET STREQUAL "thumbv7em-none-eabi+fpu")
  set(ENV{RUSTFLAGS} "$ENV{RUSTFLAGS} -Ctarget-cpu=cortex-m4")
elseif(BAYESLET_TARGET STREQUAL "thumbv8m.main-none-eabi+fpu")
  set(ENV{RUSTFLAGS} "$ENV{RUSTFLAGS} -Ctarget-cpu=cortex-m33")
elseif(NOT BAYESLET_TARGET STREQUAL target)
  message(FATAL_ERROR "+fpu goes only with thumbv7em-none-eabi and thumbv8m.main-none-eabi")
endif()

# A target with and without +fpu share a path, so another build must wait until this one has read it.
file(LOCK "${BAYESLET_CARGO_DIR}" DIRECTORY)
set(ENV{BAYESLET_WILL_TRIM} 1)
run(cargo build --profile device --target ${target} --target-dir "${BAYESLET_CARGO_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/..")
set(whole "${BAYESLET_CARGO_DIR}/${target}/device/libbayeslet_ffi.a")
if(NOT target MATCHES "-none-")
  # For tests on a PC, where the standard library needs what cargo bundles.
  configure_file("${whole}" libbayeslet_ffi.a COPYONLY)
  return()
endif()

if(target MATCHES "^thumb")
  set(prefix arm-none-eabi)
else()
  set(prefix riscv64-unknown-elf)
endif()
foreach(tool ar objcopy)
  string(TOUPPER ${tool} variable)
  if(NOT ${variable})
    unset(${variable} CACHE)
    find_program(${variable} NAMES ${prefix}-${tool} llvm-${tool})
  endif()
  if(NOT ${variable})
    message(FATAL_ERROR "bayeslet: set ${variable} to the path of your toolchain's ${tool}")
  endif()
endforeach()

# Link-time optimisation leaves all of our code in one member.
run("${AR}" t "${whole}")
string(REGEX MATCH "bayeslet_ffi-[^\r\n]*" member "${output}")
run("${AR}" x "${whole}" "${member}")
# Beside one object with this note, GNU ld warns about each of the application's that lacks it.
run("${OBJCOPY}" --remove-section .note.GNU-stack "${member}" bayeslet.o)
run("${AR}" crsD fresh.a bayeslet.o)
# An unchanged archive keeps its date, so that nothing links again.
configure_file(fresh.a libbayeslet_ffi.a COPYONLY)
file(REMOVE "${member}" bayeslet.o fresh.a)
