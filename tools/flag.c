// `calltick flag`: one argument that makes GCC or Clang build a profiled program. It names a
// response file, which this command writes with the files that go with it. docs/flag.md explains
// how each driver reads them.
#include "command.h"
#include "flag_cache.h"
#include "flag_exclude.h"
#include "flag_runtime.h"
#include "flag_trim.h"
#include "install_path.h"
#include "options.h"

#include <stdio.h>

// Gold and lld refuse an archive for another CPU with only its path, so the path gives the remedy.
#define RUNTIME_FOLDER "other-targets-need--calltick-flag--cc"

struct flag {
    const struct flag_compiler *compiler;
    const struct flag_runtime *runtime;
    bool with_system_headers;
    bool with_hooks;
    const char *exclusions; // An option that only GCC knows; Clang refuses it, as it should.
    const struct flag_trim *trim;
};

static struct ct_error *write_driver_options(const struct flag *flag, const char *folder)
{
    // Both drivers pass `-u@FILE` on as `-u @FILE`, and the linker reads the file. Unlike -Wl, it
    // is no input, so it does not turn the making of a precompiled header into a link.
    g_autofree char *text =
        g_strdup_printf("--start-no-unused-arguments\n"
                        "-specs=%s/gcc.specs\n"
                        "%s"
                        "-DCALLTICK_ENABLED\n"
                        "-isystem %s/include\n"
                        "-u@%s/link\n"
                        "--end-no-unused-arguments\n"
                        "%s\n",
                        folder, flag->with_hooks ? "-finstrument-functions-after-inlining\n" : "",
                        folder, folder, flag->exclusions);
    struct ct_error *error = flag_cache_link(folder, "include", flag->runtime->header_folder);
    return error ? error : flag_cache_write(folder, "flag", text);
}

static struct ct_error *write_specs(const struct flag *flag, const char *folder)
{
    g_autoptr(GString) specs = g_string_new(NULL);
    struct ct_error *error = install_read("share/calltick/gcc.specs.in", specs);
    if (error)
        return error;
    g_string_replace(specs, "@TRIM@",
                     flag->trim->header->len ? "%{,c|,c++:-include @FOLDER@/trim.h}" : "", 0);
    g_string_replace(specs, "@WITHOUT_RUNTIME@",
                     flag->runtime->only_in_executable ? "r|shared" : "r", 0);
    g_string_replace(specs, "@HOOKS@", flag->with_hooks ? "-finstrument-functions" : "", 0);
    g_string_replace(specs, "@FOLDER@", folder, 0);

    g_autoptr(GString) left_out = g_string_new(NULL);
    if (!flag->with_system_headers)
        flag_exclude_system_headers(left_out, flag->compiler->header_folders);
    g_string_append(left_out, flag->trim->option->str);

    error = flag_cache_write(folder, "left-out", left_out->str);
    if (!error && flag->trim->header->len)
        error = flag_cache_write(folder, "trim.h", flag->trim->header->str);
    if (!error)
        error = flag_cache_write(folder, "partial-link/" FLAG_RUNTIME_ARCHIVE, "!<arch>\n");
    return error ? error : flag_cache_write(folder, "gcc.specs", specs->str);
}

static struct ct_error *write_linker_options(const struct flag *flag, const char *folder)
{
    // GNU ld passes over an archive for another CPU, and then finds this script in its place.
    static const char refusal[] =
        "ASSERT(0, \"calltick: this flag is for another target; get the right one with: "
        "calltick flag --cc 'YOUR COMPILER AND ITS -m OPTIONS'\");\n";
    g_autofree char *text = g_strdup_printf("__calltick_runtime\n" // Completes the driver's -u.
                                            "-L%s/" RUNTIME_FOLDER "\n"
                                            "-L%s/wrong-target\n"
                                            "-l:" FLAG_RUNTIME_ARCHIVE "\n"
                                            "%s%s",
                                            folder, folder, flag->trim->linker_option->str,
                                            flag->runtime->linker_options);
    struct ct_error *error =
        flag_cache_link(folder, RUNTIME_FOLDER "/" FLAG_RUNTIME_ARCHIVE, flag->runtime->archive);
    if (!error)
        error = flag_cache_write(folder, "wrong-target/" FLAG_RUNTIME_ARCHIVE, refusal);
    return error ? error : flag_cache_write(folder, "link", text);
}

// The same request gives the same argument, so that no build system sees a change and rebuilds.
static struct ct_error *print_flag(const struct flag *flag)
{
    g_autofree char *headers = g_strjoinv("\n", flag->compiler->header_folders);
    g_autofree char *key = g_strjoin("\n", flag->runtime->archive, flag->runtime->header_folder,
                                     flag->with_system_headers ? "" : headers, flag->exclusions,
                                     flag->trim->option->str, flag->trim->header->str,
                                     flag->with_hooks ? NULL : "regions only", NULL);
    g_autofree char *folder = NULL;
    struct ct_error *error = flag_cache_folder("flag", key, &folder);
    if (!error)
        error = write_specs(flag, folder);
    if (!error)
        error = write_linker_options(flag, folder);
    if (!error)
        error = write_driver_options(flag, folder);
    if (!error)
        printf("@%s/flag\n", folder);
    return error;
}

/** By way of the cache, because `$(calltick flag)` would split a path with spaces. */
static struct ct_error *print_include_option(void)
{
    g_autofree char *headers = NULL; // Not PREFIX/include, which may be /usr/include.
    struct ct_error *error = install_path("share/calltick/runtime/include", &headers);
    if (error)
        return error;
    g_autofree char *folder = NULL;
    if ((error = flag_cache_folder("headers", headers, &folder)) ||
        (error = flag_cache_link(folder, "include", headers)))
        return error;
    printf("-isystem%s/include\n", folder);
    return NULL;
}

static struct ct_error *exclude_paths(const struct flag_compiler *compiler, char *const *paths,
                                      GString *option)
{
    if (paths && compiler->is_clang)
        return ct_fail(CT_FAULT_USAGE,
                       "Clang cannot leave files out; compile them without the flag instead");
    struct ct_error *error = NULL;
    for (char *const *path = paths; !error && path && *path; path++)
        error = flag_exclude_path(option, *path);
    return error;
}

static struct ct_error *make_flag(int argc, const char **argv)
{
    g_autofree char *command = NULL;
    g_auto(GStrv) excluded = NULL;
    g_auto(GStrv) trimmed = NULL;
    g_autofree char *exe = NULL;
    g_autofree char *sysroot = NULL;
    int all = 0, regions_only = 0, headers_only = 0;
    const struct poptOption options[] = {
        { "cc", 0, POPT_ARG_STRING, &command, 0,
          "The compiler's command, if it builds for another target", "COMPILER" },
        { "all", 0, POPT_ARG_NONE, &all, 0, "Profile functions in the system's headers too", NULL },
        { "exclude", 0, POPT_ARG_ARGV, &excluded, 0,
          "Leave out a source file or folder (GCC; may be repeated)", "PATH" },
        { "regions-only", 0, POPT_ARG_NONE, &regions_only, 0,
          "Profile named regions, and no functions", NULL },
        { "headers-only", 0, POPT_ARG_NONE, &headers_only, 0,
          "Profile nothing; only put calltick's headers on the include path", NULL },
        { "trim", 0, POPT_ARG_ARGV, &trimmed, 0,
          "Leave out the hot, tiny functions of a trace (GCC; may be repeated)", "TRACE" },
        { "exe", 0, POPT_ARG_STRING, &exe, 0, "For --trim: the program, if it is not where it ran",
          "FILE" },
        { "sysroot", 0, POPT_ARG_STRING, &sysroot, 0, "For --trim: a copy of the target's files",
          "FOLDER" },
        POPT_TABLEEND
    };
    SCOPED(flag_compiler) *compiler = NULL;
    SCOPED(flag_runtime) *runtime = NULL;
    g_autoptr(GString) exclusions = g_string_new(NULL);
    __attribute__((cleanup(flag_trim_deinit))) struct flag_trim trim = { 0 };

    struct ct_error *error = options_parse(argc, argv, options, NULL);
    if (!error && headers_only)
        return print_include_option();
    if (!error)
        error = flag_compiler_create(command, &compiler);
    if (!error)
        error = exclude_paths(compiler, excluded, exclusions);
    if (!error && trimmed && compiler->is_clang)
        error = ct_fail(CT_FAULT_USAGE, "Clang cannot trim; give the tiny functions the attribute "
                                        "no_instrument_function instead");
    if (!error)
        error = flag_trim_init(&trim, trimmed,
                               &(struct ct_module_search){ .exe = exe, .sysroot = sysroot });
    if (trimmed) // Matches nothing, but Clang refuses it and so cannot ignore the trimming.
        g_string_append(exclusions, "\n-finstrument-functions-exclude-function-list=calltick:trim");
    if (!error)
        error = flag_runtime_create(compiler, &runtime);
    return error ? error
                 : print_flag(&(struct flag){ compiler, runtime, all, !regions_only,
                                              exclusions->str, &trim });
}

struct ct_error *flag_run(int argc, const char **argv, int *status G_GNUC_UNUSED)
{
    struct ct_error *error = make_flag(argc, argv);
    // Nothing looks at the status of `$(calltick flag)`. With no argument in its place the compiler
    // would go on to build an unprofiled program; this one stops it.
    if (error)
        puts("--calltick-flag-failed");
    return error;
}
