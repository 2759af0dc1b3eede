#   cmake -S firmware-example/c -B build [-D BAYESLET_TARGET=thumbv6m-none-eabi]
#   cmake --build build --target run

cmake_minimum_required(VERSION 3.20)
set(BAYESLET_TARGET thumbv7em-none-eabihf CACHE STRING "Rust's name for the target")
if(BAYESLET_TARGET STREQUAL thumbv7em-none-eabihf)
  set(cpu -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16)
  set(machine mps2-an386)
elseif(BAYESLET_TARGET STREQUAL thumbv6m-none-eabi)
  set(cpu -mcpu=cortex-m0)
  set(machine microbit)
else()
  message(FATAL_ERROR "The C example has no board for ${BAYESLET_TARGET}")
endif()

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(bayeslet-c-example C)

add_subdirectory(../../core/ffi bayeslet)
set(INTO "${CMAKE_CURRENT_BINARY_DIR}")
include(effects.cmake)

add_library(board OBJECT board.c print.c)
target_include_directories(board PUBLIC . "${INTO}")
target_compile_options(board PUBLIC ${cpu} -std=c11 -Os -ffreestanding -ffunction-sections -fdata-sections
  -Wall -Wextra -Wpedantic -Wconversion -Wdouble-promotion -Wshadow -Werror)
# The library brings its own memcpy and soft float, so no C library is linked.
target_link_options(board PUBLIC ${cpu} -nostdlib -T "${CMAKE_CURRENT_SOURCE_DIR}/link.ld" -z noexecstack)
target_link_libraries(board PUBLIC bayeslet)

add_executable(example main.c)
target_link_libraries(example PRIVATE board)
add_custom_target(run USES_TERMINAL
  COMMAND qemu-system-arm -machine ${machine} -nographic -semihosting -kernel $<TARGET_FILE:example>)

# The project's own test and benchmark images.
add_executable(interface-test EXCLUDE_FROM_ALL ../../tests/c/interface.c)
target_link_libraries(interface-test PRIVATE board)
foreach(operation empty push sigma report rounded runs npmle save restore frame)
  add_executable(c-${operation} EXCLUDE_FROM_ALL ../bench/operations.c)
  target_compile_definitions(c-${operation} PRIVATE OPERATION=${operation})
  target_link_libraries(c-${operation} PRIVATE board)
endforeach()
