# How the runtime is compiled and linked for Linux or Windows, for the folder that includes this file.

# `calltick flag` builds the runtime for other targets with these same options.
set(runtime_options -std=gnu11 -O2 -fPIC -fno-stack-protector -fno-builtin)

# What `calltick flag` tells the linker, for the builds that do without that command.
if(WIN32)
    set(runtime_port "${CMAKE_CURRENT_LIST_DIR}/port/windows")
    set(runtime_link_options -Wl,--exclude-libs=libcalltick_runtime.a)
else()
    set(runtime_port "${CMAKE_CURRENT_LIST_DIR}/port/linux")
    set(runtime_link_options -pthread -Wl,--wrap=__cxa_begin_catch)
endif()
set(wrapped_list "${runtime_port}/wrapped.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${wrapped_list}")
file(STRINGS "${wrapped_list}" wrapped REGEX "^[^#]")
list(JOIN wrapped ",--wrap=" wrapped)
list(APPEND runtime_link_options "-Wl,--undefined=__calltick_runtime,--build-id,--wrap=${wrapped}")

# Whatever other code is built with, the runtime is never instrumented or left to LTO.
set(unfit_for_runtime "(-f(sanitize|lto|instrument|profile)|--coverage|-pg|@)")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(type IN ITEMS ${build_type} DEBUG RELEASE RELWITHDEBINFO)
    set(CMAKE_C_FLAGS_${type} "")
endforeach()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
foreach(flags CMAKE_C_FLAGS CMAKE_SHARED_LINKER_FLAGS)
    string(REGEX REPLACE " ${unfit_for_runtime}[^ ]*" "" ${flags} " ${${flags}}")
endforeach()
get_directory_property(inherited COMPILE_OPTIONS)
list(FILTER inherited EXCLUDE REGEX "(^|:)${unfit_for_runtime}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited}")
