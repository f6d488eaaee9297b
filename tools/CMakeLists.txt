find_package(PkgConfig REQUIRED)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_executable(calltick
    command.c
    main.c
    options.c
)
target_include_directories(calltick PRIVATE .)
target_compile_definitions(calltick PRIVATE CALLTICK_VERSION="${PROJECT_VERSION}")
target_link_libraries(calltick PRIVATE calltick_base PkgConfig::POPT PkgConfig::JANSSON)
install(TARGETS calltick)
