# calltick::profile and calltick::headers for a project that takes calltick in with FetchContent or
# add_subdirectory. There is no `calltick flag` to ask, so the runtime is a target of that project.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT MINGW)
    message(FATAL_ERROR "As a subproject calltick supports only Linux and MinGW-w64. "
        "For ${CMAKE_SYSTEM_NAME}, install it and use find_package(calltick).")
endif()

# GCC matches by substring, and a project may have a usr/include of its own. So the folders that
# have such common names are listed entry by entry, as tools/flag_exclude.c does.
function(calltick_write_exclusions file)
    set(texts "")
    foreach(folder IN LISTS CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
        if(folder MATCHES "^/usr(/local)?/include$")
            file(GLOB entries "${folder}/*")
            foreach(entry IN LISTS entries)
                if(IS_DIRECTORY "${entry}")
                    string(APPEND entry /)
                endif()
                list(APPEND texts "${entry}")
            endforeach()
        else()
            list(APPEND texts "${folder}/")
        endif()
    endforeach()
    list(APPEND texts /include/c++/) # The project may not have enabled C++ yet.
    list(FILTER texts EXCLUDE REGEX ",")
    list(JOIN texts "," joined)
    string(REGEX REPLACE "([ '\"])" "\\\\\\1" joined "${joined}")
    # In specs, because the driver would put the list in the environment, which is too small.
    file(GENERATE OUTPUT "${file}.list"
        CONTENT "-finstrument-functions-exclude-file-list=${joined}\n")
    string(REGEX REPLACE "([^A-Za-z0-9/._-])" "\\\\\\1" quoted "${file}.list")
    file(GENERATE OUTPUT "${file}" CONTENT "*cc1_options:\n+ @${quoted}\n")
endfunction()

set(runtime "${PROJECT_SOURCE_DIR}/runtime")
include("${runtime}/options.cmake")
set(specs "${CMAKE_CURRENT_BINARY_DIR}/system-headers.specs")
calltick_write_exclusions("${specs}")

add_library(calltick_headers INTERFACE)
target_include_directories(calltick_headers SYSTEM INTERFACE "${runtime}/include")
add_library(calltick::headers ALIAS calltick_headers)

add_library(calltick_runtime STATIC "${runtime_port}/runtime.c")
target_include_directories(calltick_runtime BEFORE PRIVATE "${runtime}")
target_compile_definitions(calltick_runtime PRIVATE CT_WRAP_CALLS)
target_compile_options(calltick_runtime PRIVATE ${runtime_options} -w) # Under anyone's warnings.

set(gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
set(clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
add_library(calltick_flag INTERFACE)
target_compile_definitions(calltick_flag INTERFACE CALLTICK_ENABLED)
target_compile_options(calltick_flag INTERFACE
    "$<$<OR:${gcc},$<COMPILE_LANG_AND_ID:Fortran,GNU>>:-finstrument-functions>"
    "$<${gcc}:-specs=${specs}>"
    "$<${clang}:-finstrument-functions-after-inlining>")
target_link_libraries(calltick_flag INTERFACE
    calltick_headers ${runtime_link_options} calltick_runtime)
add_library(calltick::profile ALIAS calltick_flag)
