# The prebuilt library, as the target `bayeslet`. The compiler's flags choose the archive.
#
#   find_package(bayeslet REQUIRED PATHS path/to/bayeslet NO_CMAKE_FIND_ROOT_PATH)
#   target_link_libraries(firmware PRIVATE bayeslet)

cmake_policy(VERSION 3.13...3.31)
if(TARGET bayeslet)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")

function(_bayeslet_use rust_target)
  get_property(root GLOBAL PROPERTY BAYESLET_ROOT)
  include("${root}/cmake/parts.cmake")
  foreach(part IN LISTS bayeslet_parts)
    if(rust_target IN_LIST bayeslet_${part})
      set_target_properties(bayeslet PROPERTIES
        IMPORTED_LOCATION "${root}/lib/${part}/libbayeslet_ffi.a")
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "bayeslet: no prebuilt archive fits ${rust_target}. Build it from source.")
endfunction()

get_filename_component(_bayeslet_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set_property(GLOBAL PROPERTY BAYESLET_ROOT "${_bayeslet_root}")
_bayeslet_add_library("${_bayeslet_root}/include")
