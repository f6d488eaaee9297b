# Builds for 64-bit Windows with MinGW-w64: calltick's runtime, libcalltick.a, or your own project.
#
#     cmake -S . -B build-windows -DCMAKE_TOOLCHAIN_FILE=toolchain/windows.cmake
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
if(NOT CMAKE_C_COMPILER)
    set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
endif()
if(NOT CMAKE_CXX_COMPILER)
    set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
endif()
