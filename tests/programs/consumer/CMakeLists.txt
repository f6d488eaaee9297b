# A user's project. The old version is on purpose: it keeps CMake's old policies.
cmake_minimum_required(VERSION 3.14)
project(consumer CXX)
add_compile_options(-Wall -Wextra -Wconversion -Wpedantic -Werror)

if(URL)
    include(FetchContent)
    FetchContent_Declare(calltick GIT_REPOSITORY "${URL}" GIT_TAG main)
    FetchContent_MakeAvailable(calltick)
else()
    find_package(calltick 0.1 REQUIRED)
endif()

add_library(work STATIC work.cpp)
target_link_libraries(work PRIVATE calltick::profile)

add_executable(profiled main.cpp)
target_link_libraries(profiled PRIVATE work calltick::profile)

add_executable(by_library main.cpp)
target_link_libraries(by_library PRIVATE work calltick::headers)

add_executable(bare main.cpp work.cpp)
target_link_libraries(bare PRIVATE calltick::headers)
