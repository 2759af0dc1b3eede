# Makes the target `bayeslet`, and asks the C compiler which Rust target goes with it. The file that
# includes this one defines _bayeslet_use(RUST_TARGET), which receives the answer.
#
# `+fpu` after a Rust target stands for -mfloat-abi=softfp: an FPU, with floats passed as integers.

function(_bayeslet_add_library include_directory)
  add_library(bayeslet STATIC IMPORTED GLOBAL)
  set_target_properties(bayeslet PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_directory}"
    # Each function has its own section, so the linker drops those that are not called.
    INTERFACE_LINK_OPTIONS "LINKER:--gc-sections"
    GIVEN_TARGET "${BAYESLET_TARGET}"
    ADDED_IN "${CMAKE_CURRENT_SOURCE_DIR}")
  if(CMAKE_VERSION VERSION_LESS 3.19)
    _bayeslet_choose()
  else()
    # By then the targets that link the library have all their options.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _bayeslet_choose)
  endif()
endfunction()

function(_bayeslet_choose)
  get_property(given TARGET bayeslet PROPERTY GIVEN_TARGET)
  get_property(directory TARGET bayeslet PROPERTY ADDED_IN)
  set(found "")
  if(NOT CMAKE_VERSION VERSION_LESS 3.19)
    _bayeslet_ask_users(found "${CMAKE_SOURCE_DIR}")
    list(REMOVE_DUPLICATES found)
  endif()
  if(NOT found)
    get_property(options DIRECTORY "${directory}" PROPERTY COMPILE_OPTIONS)
    _bayeslet_ask_compiler(found "${directory}" "${options}")
  endif()

  # Neither of Rust's own names fits softfp: one does not link, and the other ignores the FPU.
  string(REGEX REPLACE "hf$" "" soft "${given}")
  if(given AND NOT found STREQUAL "${soft}+fpu")
    set(found "${given}")
  endif()
  list(LENGTH found count)
  if(count EQUAL 0)
    message(FATAL_ERROR "bayeslet: the compiler's flags name no Cortex-M or RV32 part. "
      "Put -mcpu or -march in CMAKE_C_FLAGS or add_compile_options before adding bayeslet, "
      "or set BAYESLET_TARGET to a Rust target, such as thumbv7em-none-eabihf.")
  elseif(count GREATER 1)
    message(FATAL_ERROR "bayeslet: the targets that link it are for different parts (${found}). "
      "Set BAYESLET_TARGET to one that runs on them all, or build them apart.")
  endif()
  message(STATUS "bayeslet: linking the library for ${found}")
  _bayeslet_use("${found}")
endfunction()

# Appends an answer for each CMake target under `directory` that links the library.
function(_bayeslet_ask_users answers directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if("bayeslet" IN_LIST libraries)
      get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
      get_property(flags TARGET ${target} PROPERTY COMPILE_FLAGS)
      foreach(library IN LISTS libraries)
        if(TARGET "${library}")
          get_property(inherited TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
          list(APPEND options ${inherited})
        endif()
      endforeach()
      _bayeslet_ask_compiler(answer "${directory}" "${flags};${options}")
      list(APPEND ${answers} ${answer})
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _bayeslet_ask_users(${answers} "${child}")
  endforeach()
  set(${answers} "${${answers}}" PARENT_SCOPE)
endfunction()

# The Rust target for a directory's flags and these options, or nothing. The compiler's predefined
# macros say what its flags and defaults come to, so no list of cores is needed.
function(_bayeslet_ask_compiler answer directory options)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(language CXX)
  if("C" IN_LIST languages)
    set(language C)
  endif()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(name COMPILER COMPILER_ARG1 COMPILER_TARGET FLAGS FLAGS_${type})
    get_directory_property(${name} DIRECTORY "${directory}" DEFINITION CMAKE_${language}_${name})
  endforeach()
  separate_arguments(flags NATIVE_COMMAND "${COMPILER_ARG1} ${FLAGS} ${FLAGS_${type}}")
  if(COMPILER_TARGET AND CMAKE_${language}_COMPILER_ID MATCHES Clang)
    list(APPEND flags "--target=${COMPILER_TARGET}")
  endif()
  # A generator expression has no value yet. Those that only choose a language are let through.
  string(REGEX REPLACE "\\$<\\$<COMPILE_LANGUAGE:[^>]*>:([^<>]*)>" "\\1" options "${options}")
  if(options MATCHES "\\$<[^;]*-m(cpu|arch|fpu|float-abi|abi)=")
    set(${answer} "" PARENT_SCOPE)
    return()
  endif()
  string(REGEX MATCHALL "-m(cpu|arch|fpu|float-abi|abi)=[^ ;]+|-mthumb|--target=[^ ;]+"
    options "${options}")

  set(empty "${CMAKE_BINARY_DIR}/CMakeFiles/bayeslet-empty.c")
  file(WRITE "${empty}" "")
  execute_process(COMMAND "${COMPILER}" ${flags} ${options} -dM -E "${empty}"
    OUTPUT_VARIABLE macros ERROR_QUIET)
  _bayeslet_read_macros(rust_target "${macros}")
  set(${answer} "${rust_target}" PARENT_SCOPE)
endfunction()

function(_bayeslet_read_macros answer macros)
  set(name "")
  if(macros MATCHES "__ARM_ARCH_(6M|7M|7EM|8M_BASE|8M_MAIN|8_1M_MAIN)__ ")
    string(TOLOWER "thumbv${CMAKE_MATCH_1}-none-eabi" name)
    string(REPLACE "8_1m" "8m" name "${name}")
    string(REPLACE "_" "." name "${name}")
    if(macros MATCHES "__ARM_PCS_VFP ")
      string(APPEND name hf)
    elseif(macros MATCHES "__ARM_FP " AND macros MATCHES "__ARM_FEATURE_DSP ")
      string(APPEND name +fpu)
    endif()
  elseif(macros MATCHES "__riscv_xlen 32" AND NOT macros MATCHES "__riscv_(32e|float_abi_double) ")
    if(macros MATCHES "__riscv_float_abi_single ")
      set(extensions imafc)
    elseif(NOT macros MATCHES "__riscv_div ")
      set(extensions i)
    elseif(NOT macros MATCHES "__riscv_compressed ")
      set(extensions im)
    elseif(NOT macros MATCHES "__riscv_atomic ")
      set(extensions imc)
    else()
      set(extensions imac)
    endif()
    set(name riscv32${extensions}-unknown-none-elf)
  endif()
  set(${answer} "${name}" PARENT_SCOPE)
endfunction()
