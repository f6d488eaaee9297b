# The tests link the fuzz targets with Clang. Compiling them here brings them under lint.
add_library(fuzz_targets OBJECT stabs.c trace.c)
target_link_libraries(fuzz_targets PRIVATE calltick_base)
