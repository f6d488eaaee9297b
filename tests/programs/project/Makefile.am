lib_LTLIBRARIES = libshapes.la
libshapes_la_SOURCES = shapes.c
bin_PROGRAMS = main
main_LDADD = libshapes.la
