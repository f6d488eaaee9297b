# The runtime is one translation unit, built three ways. The build tree gets the layout of an
# installed prefix, so that calltick finds its files the same way in both.

include(options.cmake)
list(JOIN runtime_options " " joined)
set(CALLTICK_RUNTIME_OPTIONS "${joined}" PARENT_SCOPE)
set(CALLTICK_RUNTIME_LINK_OPTIONS ${runtime_link_options} PARENT_SCOPE)

function(add_runtime target kind file_name folder)
    add_library(${target} ${kind} port/linux/runtime.c)
    target_compile_options(${target} PRIVATE ${runtime_options})
    target_compile_definitions(${target} PRIVATE ${ARGN})
    target_include_directories(${target} PRIVATE .)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${file_name}
        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}"
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
    install(TARGETS ${target} DESTINATION ${folder})
endfunction()

add_runtime(calltick_rt STATIC calltick_rt lib/calltick CT_WRAP_CALLS)
add_runtime(calltick_plain STATIC calltick lib)
add_runtime(calltick_preload MODULE calltick-preload lib/calltick CT_PRELOAD)
target_link_options(calltick_preload PRIVATE -pthread)

# Copies `source` to `destination`, a path inside the prefix, in the build tree and on installing.
function(ship source destination)
    configure_file("${source}" "${PROJECT_BINARY_DIR}/${destination}" COPYONLY)
    get_filename_component(folder "${destination}" DIRECTORY)
    install(FILES "${source}" DESTINATION "${folder}")
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
    *.[ch] port/*.txt)
foreach(source IN LISTS sources)
    ship(${source} share/calltick/runtime/${source})
    if(source MATCHES "^include/")
        ship(${source} ${source})
    endif()
endforeach()
ship(../toolchain/gcc.specs.in share/calltick/gcc.specs.in)
ship(../toolchain/trim.h.in share/calltick/trim.h.in)
