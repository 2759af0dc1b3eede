# A user's firmware, which has a C library and a use for it. The checks choose where its flags are
# (FLAGS_IN), and whether the library is prebuilt (PREBUILT) or comes as source (SOURCE).

cmake_minimum_required(VERSION 3.13)
project(firmware C)

if(OTHER_FLAGS)
  separate_arguments(CPU_FLAGS UNIX_COMMAND "${OTHER_FLAGS}")
endif()
if(FLAGS_IN STREQUAL "variable")
  string(REPLACE ";" " " CMAKE_C_FLAGS "${CPU_FLAGS}")
elseif(FLAGS_IN STREQUAL "directory")
  add_compile_options(${CPU_FLAGS})
endif()
if(RUST_TARGET)
  set(BAYESLET_TARGET ${RUST_TARGET})
endif()

if(PREBUILT)
  find_package(bayeslet 0.1 REQUIRED PATHS "${PREBUILT}" NO_CMAKE_FIND_ROOT_PATH)
else()
  add_subdirectory("${SOURCE}" bayeslet)
endif()

# firmware(NAME LIBRARY...): an image, and the target run-NAME, which writes its output to NAME.txt.
function(firmware name)
  add_executable(${name} main.c ${BOARD_SOURCES})
  target_include_directories(${name} PRIVATE "${BOARD_INCLUDE}")
  target_compile_options(${name} PRIVATE ${CPU_FLAGS} -O2 -fno-builtin)
  target_link_options(${name} PRIVATE ${CPU_FLAGS} ${BOARD_LINK_OPTIONS}
    LINKER:--gc-sections,--fatal-warnings)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_custom_target(run-${name} COMMAND ${QEMU} $<TARGET_FILE:${name}> >${name}.txt)
endfunction()

firmware(alone m)
target_compile_definitions(alone PRIVATE ALONE)
firmware(first bayeslet m)
firmware(last m c gcc bayeslet)
if(CONTROL)
  firmware(control "${CONTROL}" m -Wl,-z,noexecstack)
  target_compile_definitions(control PRIVATE ALONE)
endif()
