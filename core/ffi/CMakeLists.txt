# Builds the static library with cargo, as the target `bayeslet`:
#
#   set(BAYESLET_TARGET thumbv7em-none-eabihf)
#   add_subdirectory(path/to/core/ffi bayeslet)
#   target_link_libraries(firmware PRIVATE bayeslet)

set(BAYESLET_TARGET "" CACHE STRING "Rust's name for the target")
set(BAYESLET_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}" CACHE PATH "Where cargo builds")
if(NOT BAYESLET_TARGET)
  message(FATAL_ERROR "Set BAYESLET_TARGET to a Rust target, such as thumbv7em-none-eabihf")
endif()

set(library "${BAYESLET_CARGO_DIR}/${BAYESLET_TARGET}/device/libbayeslet_ffi.a")
add_custom_target(bayeslet-cargo
  COMMAND cargo build --profile device --target ${BAYESLET_TARGET} --target-dir "${BAYESLET_CARGO_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM)

add_library(bayeslet STATIC IMPORTED GLOBAL)
add_dependencies(bayeslet bayeslet-cargo)
set_target_properties(bayeslet PROPERTIES IMPORTED_LOCATION "${library}")
target_include_directories(bayeslet INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
# Each function has its own section, so the linker drops those that are not called.
target_link_options(bayeslet INTERFACE "LINKER:--gc-sections")
