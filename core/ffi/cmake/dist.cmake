# Writes the header, the CMake package and every prebuilt archive to the folder INTO.
# `./dev dist` runs this, with BAYESLET_CARGO_DIR for archive.cmake.

cmake_minimum_required(VERSION 3.13...3.31)
get_filename_component(crate "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
include("${crate}/cmake/parts.cmake")

foreach(part IN LISTS bayeslet_parts)
  list(GET bayeslet_${part} 0 target)
  message(STATUS "${part}: ${target}")
  file(MAKE_DIRECTORY "${INTO}/lib/${part}")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -D "BAYESLET_TARGET=${target}"
      -D "BAYESLET_CARGO_DIR=${BAYESLET_CARGO_DIR}" -P "${crate}/cmake/archive.cmake"
    WORKING_DIRECTORY "${INTO}/lib/${part}" RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "The archive for ${part} could not be built")
  endif()
endforeach()

foreach(file README.md LICENSE-APACHE LICENSE-MIT include/bayeslet.h
    cmake/bayeslet-config.cmake cmake/parts.cmake cmake/target.cmake)
  configure_file("${crate}/${file}" "${INTO}/${file}" COPYONLY)
endforeach()

execute_process(COMMAND cargo pkgid WORKING_DIRECTORY "${crate}" OUTPUT_VARIABLE id)
string(REGEX REPLACE ".*[@#]([^\r\n]*).*" "\\1" version "${id}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${INTO}/cmake/bayeslet-config-version.cmake"
  VERSION "${version}" COMPATIBILITY SameMinorVersion)
