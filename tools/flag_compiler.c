#include "flag_compiler.h"

#include "flag_cache.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Of a failed tool's messages, the line that most likely says why.
static char *complaint_in(const char *diagnostics)
{
    g_auto(GStrv) lines = g_strsplit(diagnostics, "\n", -1);
    const char *last = "it gave no reason";
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error: "))
            return g_strdup(*line);
        if (**line)
            last = *line;
    }
    return g_strdup(last);
}

struct ct_error *flag_run_tool(char *const *command, const char *const *arguments, char **output,
                               char **diagnostics)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    // The folders in these variables hold the user's headers, not the system's.
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_unsetenv(environment, "CPATH");
    environment = g_environ_unsetenv(environment, "C_INCLUDE_PATH");
    environment = g_environ_unsetenv(environment, "CPLUS_INCLUDE_PATH");

    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    g_autoptr(GError) failure = NULL;
    int wait_status = 0;
    if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                      &wait_status, &failure))
        return ct_fail(CT_FAULT_MISSING, "%s", failure->message);
    if (wait_status != 0) {
        g_autofree char *complaint = complaint_in(err);
        return ct_fail(CT_FAULT_IO, "%s failed: %s", argv[0], complaint);
    }
    if (output)
        *output = g_steal_pointer(&out);
    if (diagnostics)
        *diagnostics = g_steal_pointer(&err);
    return NULL;
}

static const char *default_command(void)
{
    static const char *const choices[] = { "gcc", "clang" };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autofree char *path = g_find_program_in_path(choices[i]);
        if (path)
            return choices[i];
    }
    return "cc";
}

// `--cc "$(CC) $(CFLAGS)"` may bring these along.
static bool suits_only_the_users_code(const char *word)
{
    return g_regex_match_simple("^(-f(sanitize|lto|instrument|profile)|--coverage|-pg$|@"
                                "|-W(?![al],)|-pedantic|-std=|-I.)",
                                word, G_REGEX_RAW, 0);
}

static struct ct_error *split_command(const char *command, GStrv *words)
{
    g_auto(GStrv) all = NULL;
    g_autofree char *whole = g_find_program_in_path(command); // A path may hold spaces.
    g_autofree char *text = whole ? g_shell_quote(command) : g_strdup(command);
    if (!g_shell_parse_argv(text, NULL, &all, NULL))
        return ct_fail(CT_FAULT_USAGE, "--cc needs a compiler's command, such as \"gcc -m32\"");

    g_autofree char *program = g_find_program_in_path(all[0]);
    if (!program)
        return ct_fail(CT_FAULT_MISSING,
                       "there is no compiler '%s'; install it, or give its full path to --cc",
                       all[0]);

    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **word = all; *word; word++)
        if (word == all || !suits_only_the_users_code(*word))
            g_strv_builder_add(kept, *word);
    *words = g_strv_builder_end(kept);
    return NULL;
}

static void describe_file(GString *identity, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        g_string_append_printf(identity, "%s %ju %jd %jd.%ld\n", path, (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec);
}

// Every program of a word's name counts, since the first may be ccache in the compiler's guise.
static char *identify(char *const *words)
{
    const char *search_path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "/usr/bin", ":", -1);
    GString *identity = g_string_new(NULL);
    for (char *const *word = words; *word; word++) {
        g_string_append_printf(identity, "%s\n", *word);
        if (strchr(*word, '/')) {
            describe_file(identity, *word);
            continue;
        }
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *path = g_build_filename(*folder, *word, NULL);
            describe_file(identity, path);
        }
    }
    return g_string_free(identity, FALSE);
}

// The macros and search paths of C and, where the compiler has it, of C++.
static struct ct_error *interview(char *const *words, char **answers)
{
    g_autofree char *macros = NULL;
    g_autofree char *c_setup = NULL;
    g_autofree char *cxx_setup = NULL;
    const char *c[] = { "-v", "-E", "-dM", "-include", "limits.h", "-xc", "/dev/null", NULL };
    const char *cxx[] = { "-v", "-E", "-xc++", "/dev/null", NULL };
    struct ct_error *error = flag_run_tool(words, c, &macros, &c_setup);
    if (error)
        return error;
    ct_error_destroy(flag_run_tool(words, cxx, NULL, &cxx_setup));
    *answers = g_strconcat(macros, c_setup, cxx_setup, NULL);
    return NULL;
}

static struct ct_error *recall_interview(const struct flag_compiler *compiler, char **answers)
{
    g_autofree char *folder = NULL;
    struct ct_error *error = flag_cache_folder("compiler", compiler->identity, &folder);
    if (error)
        return error;
    g_autofree char *path = g_build_filename(folder, "answers", NULL);
    if (g_file_get_contents(path, answers, NULL, NULL))
        return NULL;
    error = interview(compiler->words, answers);
    return error ? error : flag_cache_write(folder, "answers", *answers);
}

static const char *after(const char *line, const char *start)
{
    return g_str_has_prefix(line, start) ? line + strlen(start) : NULL;
}

static void read_answers(struct flag_compiler *compiler, const char *answers)
{
    g_auto(GStrv) lines = g_strsplit(answers, "\n", -1);
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    bool in_search_list = false;
    for (char **line = lines; *line; line++) {
        const char *value = NULL;
        if (in_search_list && (value = after(*line, " ")))
            g_strv_builder_add(folders, value);
        else
            in_search_list = after(*line, "#include <...> search starts here");

        if (!compiler->triple && (value = after(*line, "Target: ")))
            compiler->triple = g_strdup(value);
        else if ((value = after(*line, "#define __SIZEOF_POINTER__ ")))
            compiler->pointer_bytes = (int)strtol(value, NULL, 10);
        else if ((value = after(*line, "#define __GLIBC_MINOR__ ")))
            compiler->glibc_minor = (int)strtol(value, NULL, 10);
        else if (after(*line, "#define __clang__ "))
            compiler->is_clang = true;
    }
    compiler->header_folders = g_strv_builder_end(folders);
}

struct ct_error *flag_compiler_create(const char *command, struct flag_compiler **out)
{
    SCOPED(flag_compiler) *compiler = g_new0(struct flag_compiler, 1);
    compiler->name = g_strdup(command ? command : default_command());
    struct ct_error *error = split_command(compiler->name, &compiler->words);
    if (error)
        return error;
    compiler->identity = identify(compiler->words);

    g_autofree char *answers = NULL;
    error = recall_interview(compiler, &answers);
    if (error)
        return error;
    read_answers(compiler, answers);
    if (!compiler->triple)
        return ct_fail(CT_FAULT_MISMATCH, "'%s' is neither GCC nor Clang; give one of them to --cc",
                       compiler->name);
    *out = g_steal_pointer(&compiler);
    return NULL;
}

void flag_compiler_destroy(struct flag_compiler *compiler)
{
    if (!compiler)
        return;
    g_free(compiler->name);
    g_strfreev(compiler->words);
    g_free(compiler->identity);
    g_free(compiler->triple);
    g_strfreev(compiler->header_folders);
    g_free(compiler);
}
