#include "flag_runtime.h"

#include "flag_cache.h"
#include "install_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#ifdef __GLIBC_MINOR__
#define HOST_GLIBC_MINOR __GLIBC_MINOR__
#else
#define HOST_GLIBC_MINOR 0
#endif

struct port {
    const char *triples; // A pattern.
    const char *folder;  // Under runtime/port: holds runtime.c and wrapped.txt.
    const char *compiler_options;
    const char *linker_options;
    bool only_in_executable;
};

static const struct port ports[] = {
    // Clang runs no exit hooks while an exception unwinds, so the runtime must see each catch.
    { "*-linux*", "linux", CALLTICK_RUNTIME_OPTIONS " -DCT_WRAP_CALLS",
      "--build-id\n--wrap=__cxa_begin_catch\n", false },
    { "p*pc-*amigaos*", "amigaos4", CALLTICK_AMIGAOS4_OPTIONS, "", true },
    // A DLL that marks nothing for export exports everything, which must not include the runtime.
    { "x86_64-*-mingw32*", "windows", CALLTICK_WINDOWS_OPTIONS " -DCT_WRAP_CALLS",
      "--build-id\n--exclude-libs=" FLAG_RUNTIME_ARCHIVE "\n", false },
};

enum {
    FIRST_GLIBC_WITH_THREADS_IN_LIBC = 34
};

static const struct port *port_for(const char *triple)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        if (g_pattern_match_simple(ports[i].triples, triple))
            return &ports[i];
    return NULL;
}

// Any doubt costs no more than one compilation, so any option at all is a doubt.
static bool installed_runtime_fits(const struct flag_compiler *compiler)
{
    for (char **word = compiler->words; *word; word++)
        if (**word == '-')
            return false;
    return g_pattern_match_simple(CALLTICK_HOST_CPU "-*linux*", compiler->triple) &&
           compiler->pointer_bytes == sizeof(void *) && compiler->glibc_minor == HOST_GLIBC_MINOR;
}

// Appends the name and text of every file under `path`.
static void describe_sources(GString *key, const char *path)
{
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        g_string_append(key, text);

    g_auto(GStrv) names = flag_names_in(path);
    for (char **name = names; *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        g_string_append(key, *name);
        describe_sources(key, child);
    }
}

static struct ct_error *compile(const struct flag_compiler *compiler, const struct port *port,
                                const char *sources, const char *object)
{
    g_autofree char *unit = g_build_filename(sources, "port", port->folder, "runtime.c", NULL);
    g_auto(GStrv) options = g_strsplit(port->compiler_options, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)options);
    // -xc, because the driver may be the one for C++ or Fortran.
    g_strv_builder_add_many(builder, "-I", sources, "-c", "-xc", unit, "-o", object, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return flag_run_tool(compiler->words, (const char **)arguments, NULL, NULL);
}

static struct ct_error *pack(const struct flag_compiler *compiler, const char *object,
                             const char *archive)
{
    g_autofree char *archiver = NULL;
    struct ct_error *error = flag_run_tool(
        compiler->words, (const char *[]){ "-print-prog-name=ar", NULL }, &archiver, NULL);
    if (error)
        return error;

    g_autofree char *draft = g_strconcat(archive, ".draft", NULL);
    unlink(draft);
    error = flag_run_tool((char *[]){ g_strchomp(archiver), NULL },
                          (const char *[]){ "rcs", draft, object, NULL }, NULL, NULL);
    if (!error && rename(draft, archive) != 0)
        return ct_fail(CT_FAULT_IO, "cannot make %s: %s", archive, g_strerror(errno));
    return error;
}

// Under `make -j` the first to come builds it, and the others wait.
static struct ct_error *build_once(const struct flag_compiler *compiler, const struct port *port,
                                   const char *sources, const char *archive)
{
    g_autofree char *folder = g_path_get_dirname(archive);
    g_autofree char *object = g_build_filename(folder, "runtime.o", NULL);
    g_autofree char *lock_path = g_build_filename(folder, "lock", NULL);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct ct_error *error = NULL;
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        error = ct_fail(CT_FAULT_IO, "cannot lock %s: %s", lock_path, g_strerror(errno));
    } else if (!g_file_test(archive, G_FILE_TEST_EXISTS)) {
        error = compile(compiler, port, sources, object);
        if (!error)
            error = pack(compiler, object, archive);
        unlink(object);
    }
    if (lock >= 0)
        close(lock);
    return ct_error_about("building the runtime", error);
}

static struct ct_error *find_archive(const struct flag_compiler *compiler, const struct port *port,
                                     const char *sources, char **archive)
{
    if (installed_runtime_fits(compiler))
        return install_path("lib/calltick/" FLAG_RUNTIME_ARCHIVE, archive);

    g_autoptr(GString) key = g_string_new(compiler->identity);
    g_string_append(key, port->compiler_options);
    describe_sources(key, sources);
    g_autofree char *folder = NULL;
    struct ct_error *error = flag_cache_folder("runtime", key->str, &folder);
    if (error)
        return error;
    *archive = g_build_filename(folder, FLAG_RUNTIME_ARCHIVE, NULL);
    return build_once(compiler, port, sources, *archive);
}

static struct ct_error *list_linker_options(const struct flag_compiler *compiler,
                                            const struct port *port, const char *sources,
                                            char **text)
{
    g_autofree char *path = g_build_filename(sources, "port", port->folder, "wrapped.txt", NULL);
    g_autofree char *wrapped = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &wrapped, NULL, &failure))
        return ct_fail(CT_FAULT_MISSING, "%s; install calltick again", failure->message);

    GString *options = g_string_new(port->linker_options);
    g_auto(GStrv) names = g_strsplit(wrapped, "\n", -1);
    for (char **name = names; *name; name++)
        if (*g_strstrip(*name) && **name != '#')
            g_string_append_printf(options, "--wrap=%s\n", *name);
    if (compiler->glibc_minor && compiler->glibc_minor < FIRST_GLIBC_WITH_THREADS_IN_LIBC)
        g_string_append(options, "-lpthread\n");
    *text = g_string_free(options, FALSE);
    return NULL;
}

struct ct_error *flag_runtime_create(const struct flag_compiler *compiler,
                                     struct flag_runtime **out)
{
    const struct port *port = port_for(compiler->triple);
    if (!port)
        return ct_fail(CT_FAULT_MISMATCH, "'%s' compiles for %s, and calltick has no port to it",
                       compiler->name, compiler->triple);

    SCOPED(flag_runtime) *runtime = g_new0(struct flag_runtime, 1);
    g_autofree char *sources = NULL;
    struct ct_error *error = install_path("share/calltick/runtime", &sources);
    if (!error)
        error = list_linker_options(compiler, port, sources, &runtime->linker_options);
    if (!error)
        error = find_archive(compiler, port, sources, &runtime->archive);
    if (error)
        return error;
    runtime->only_in_executable = port->only_in_executable;
    runtime->header_folder = g_build_filename(sources, "include", NULL);
    *out = g_steal_pointer(&runtime);
    return NULL;
}

void flag_runtime_destroy(struct flag_runtime *runtime)
{
    if (!runtime)
        return;
    g_free(runtime->archive);
    g_free(runtime->header_folder);
    g_free(runtime->linker_options);
    g_free(runtime);
}
