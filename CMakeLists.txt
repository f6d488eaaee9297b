cmake_minimum_required(VERSION 3.18)
project(calltick VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_subdirectory(toolchain/subproject)
    option(CALLTICK_TOOLS "Build the calltick command too, which needs its libraries" OFF)
    if(NOT CALLTICK_TOOLS)
        return()
    endif()
    option(CALLTICK_TESTS "Build the tests" OFF)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(CALLTICK_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
    $<$<BOOL:${CALLTICK_WERROR}>:-Werror>)

add_subdirectory(runtime/port/amigaos4)
if(CALLTICK_TARGET STREQUAL "amigaos4")
    return() # Only the runtime is for the Amiga; the tools run on the host.
endif()
add_subdirectory(runtime)
add_subdirectory(symbolizer)
add_subdirectory(tools)
add_subdirectory(toolchain/package)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA QUIET cmocka)
include(CMakeDependentOption)
cmake_dependent_option(CALLTICK_TESTS "Build the tests" ON CMOCKA_FOUND OFF)
if(CALLTICK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
