#   cmake -S firmware-example/c -B build [-D PART=cortex-m0] [-D PREBUILT=$PWD/target/dist]
#   cmake --build build --target run

cmake_minimum_required(VERSION 3.20)
set(CMAKE_TOOLCHAIN_FILE "${CMAKE_CURRENT_SOURCE_DIR}/toolchain.cmake")
project(bayeslet-c-example C)

if(PREBUILT)
  find_package(bayeslet REQUIRED PATHS "${PREBUILT}" NO_CMAKE_FIND_ROOT_PATH)
else()
  add_subdirectory(../../core/ffi bayeslet)
endif()
set(INTO "${CMAKE_CURRENT_BINARY_DIR}")
include(effects.cmake)

add_library(board OBJECT ${BOARD_SOURCES})
target_include_directories(board PUBLIC "${BOARD_INCLUDE}" "${INTO}")
target_compile_options(board PUBLIC ${CPU_FLAGS} -std=c11 -Os -ffreestanding -ffunction-sections -fdata-sections
  -Wall -Wextra -Wpedantic -Wconversion -Wdouble-promotion -Wshadow -Werror)
target_link_options(board PUBLIC ${CPU_FLAGS} ${BOARD_LINK_OPTIONS} LINKER:--fatal-warnings)
target_link_libraries(board PUBLIC bayeslet ${BOARD_LIBRARIES})

add_executable(example main.c)
target_link_libraries(example PRIVATE board)
add_custom_target(run COMMAND ${QEMU} $<TARGET_FILE:example> USES_TERMINAL)

# The project's own test and benchmark images.
add_executable(interface-test EXCLUDE_FROM_ALL ../../tests/c/interface.c)
target_link_libraries(interface-test PRIVATE board)
target_link_options(interface-test PRIVATE LINKER:--defsym=ram_size=64K)
add_custom_target(run-interface-test COMMAND ${QEMU} $<TARGET_FILE:interface-test>)

file(STRINGS ../bench/operations.c operations REGEX "^(static )?float [a-z0-9_]+\\(void\\)")
list(TRANSFORM operations REPLACE ".*float ([a-z0-9_]+)\\(void\\).*" "\\1")
list(FILTER operations INCLUDE REGEX "^[a-z0-9_]+$")
foreach(operation IN LISTS operations)
  string(REPLACE _ - image c-${operation})
  add_executable(${image} EXCLUDE_FROM_ALL ../bench/operations.c)
  target_compile_definitions(${image} PRIVATE OPERATION=${operation})
  target_link_libraries(${image} PRIVATE board)
endforeach()
