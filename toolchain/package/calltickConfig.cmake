# find_package(calltick) defines
#   calltick::profile   to link to each target that is to be profiled: it is the one flag
#   calltick::headers   calltick.h alone, whose macros then compile to nothing
#   calltick::calltick  the command
# CALLTICK_FLAG_OPTIONS is a list of further arguments for `calltick flag`, such as --all.

if(TARGET calltick::profile)
    return()
endif()

# The project's compiler as a shell command, with the options that may choose its target.
function(_calltick_compiler_command result)
    foreach(language CXX C Fortran)
        if(NOT CMAKE_${language}_COMPILER_LOADED)
            continue()
        endif()
        set(words "${CMAKE_${language}_COMPILER}")
        if(CMAKE_${language}_COMPILER_TARGET AND CMAKE_${language}_COMPILER_ID MATCHES Clang)
            list(APPEND words "--target=${CMAKE_${language}_COMPILER_TARGET}")
        endif()
        if(CMAKE_SYSROOT)
            list(APPEND words "--sysroot=${CMAKE_SYSROOT}")
        endif()
        string(REPLACE "'" "'\\''" words "${words}")
        string(REPLACE ";" "' '" words "${words}")
        set(${result} "'${words}' ${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}"
            PARENT_SCOPE)
        return()
    endforeach()
    message(FATAL_ERROR "find_package(calltick) must come after C, CXX or Fortran is enabled")
endfunction()

function(_calltick_add_targets prefix)
    set(command "${prefix}/bin/calltick")
    _calltick_compiler_command(compiler)
    # The flag's files go in the build tree, where clearing the user's cache does not reach them.
    execute_process(
        COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/CMakeFiles"
            "${command}" flag --cc "${compiler}" ${CALLTICK_FLAG_OPTIONS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        OUTPUT_VARIABLE flag OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "`${command} flag` failed: ${status}")
    endif()
    string(REGEX MATCH "/.*" flag_file "${flag}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${command}" "${flag_file}")

    add_executable(calltick::calltick IMPORTED)
    set_target_properties(calltick::calltick PROPERTIES IMPORTED_LOCATION "${command}")
    add_library(calltick::headers INTERFACE IMPORTED)
    # Not PREFIX/include, which may hold the host's C library too.
    target_include_directories(calltick::headers INTERFACE
        "${prefix}/share/calltick/runtime/include")

    # Unlike a link option, a library item reaches the program from a static library under every
    # policy. It has to start with a dash.
    add_library(calltick::profile INTERFACE IMPORTED)
    set_target_properties(calltick::profile PROPERTIES
        INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${flag}>"
        INTERFACE_LINK_LIBRARIES "-DCALLTICK_ENABLED ${flag}")
endfunction()

get_filename_component(_calltick_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_calltick_prefix "${_calltick_prefix}/../../.." ABSOLUTE)
_calltick_add_targets("${_calltick_prefix}")
unset(_calltick_prefix)
