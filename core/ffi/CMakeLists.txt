# Builds the static library with cargo, as the target `bayeslet`:
#
#   add_subdirectory(path/to/core/ffi bayeslet)
#   target_link_libraries(firmware PRIVATE bayeslet)
#
# BAYESLET_TARGET overrides the Rust target, and BAYESLET_CARGO_DIR is where cargo builds.

cmake_minimum_required(VERSION 3.13...3.31)
include(cmake/target.cmake)

set(library "${CMAKE_CURRENT_BINARY_DIR}/libbayeslet_ffi.a")
add_custom_target(bayeslet-cargo
  COMMAND "${CMAKE_COMMAND}"
    -D "BAYESLET_TARGET=$<TARGET_PROPERTY:bayeslet,RUST_TARGET>"
    -D "BAYESLET_CARGO_DIR=${BAYESLET_CARGO_DIR}"
    -D "AR=${CMAKE_AR}" -D "OBJCOPY=${CMAKE_OBJCOPY}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/archive.cmake"
  BYPRODUCTS "${library}"
  VERBATIM)

function(_bayeslet_use rust_target)
  set_target_properties(bayeslet PROPERTIES RUST_TARGET "${rust_target}")
endfunction()

_bayeslet_add_library("${CMAKE_CURRENT_SOURCE_DIR}/include")
add_dependencies(bayeslet bayeslet-cargo)
set_target_properties(bayeslet PROPERTIES IMPORTED_LOCATION "${library}")
