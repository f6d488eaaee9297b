// GCC leaves out a file whose name holds an excluded text anywhere, so "/usr/include/" would take
// "project/usr/include/mine.h" with it. A folder is therefore excluded entry by entry: that catches
// another folder's file only if its own name is the same as well.
#include "flag_exclude.h"

#include "command.h"
#include "flag_cache.h"

#include <errno.h>
#include <fts.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define MINGW_HEADER "_mingw.h"

// GCC hands the user's options on in one environment variable, which holds 128 KB.
enum {
    MOST_BYTES_FOR_A_USERS_FOLDER = 24 * 1024
};
enum {
    MOST_FILES_CHECKED = 200000,
    MOST_WARNINGS = 10
};

static void append_text(GString *option, const char *text)
{
    g_string_append(option, option->len ? "," : "-finstrument-functions-exclude-file-list=");
    for (const char *c = text; *c; c++) {
        if (*c == ',') // One backslash for the list, itself escaped for the response file.
            g_string_append(option, "\\\\");
        else if (g_ascii_isspace(*c) || strchr("\\'\"", *c))
            g_string_append_c(option, '\\');
        g_string_append_c(option, *c);
    }
}

// "FOLDER/file" or "FOLDER/subfolder/" for each entry.
static GStrv texts_for_entries(const char *folder)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_auto(GStrv) names = flag_names_in(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        bool is_folder = !g_str_has_suffix(path, ".h") && g_file_test(path, G_FILE_TEST_IS_DIR);
        g_autofree char *text = g_strconcat(path, is_folder ? "/" : "", NULL);
        g_strv_builder_add(texts, text);
    }
    return g_strv_builder_end(texts);
}

static void append_whole_folder(GString *option, const char *folder)
{
    g_autofree char *text = g_build_filename(folder, "/", NULL);
    append_text(option, text);
}

static bool lies_inside_one_of(const char *path, char *const *folders)
{
    for (char *const *folder = folders; *folder; folder++)
        if (g_str_has_prefix(path, *folder) && path[strlen(*folder)] == '/')
            return true;
    return false;
}

// GCC names a system header by the path that it searched or by the real one, whichever is shorter.
static GStrv spellings_of(char *const *folders)
{
    g_autoptr(GStrvBuilder) spellings = g_strv_builder_new();
    for (char *const *folder = folders; *folder; folder++) {
        g_autofree char *real = realpath(*folder, NULL);
        g_strv_builder_add_many(spellings, *folder, real, NULL);
        // MinGW's folder may hold only links, to headers that several targets share.
        g_autofree char *header = g_build_filename(*folder, MINGW_HEADER, NULL);
        g_autofree char *real_header = realpath(header, NULL);
        g_autofree char *real_folder = real_header ? g_path_get_dirname(real_header) : NULL;
        g_strv_builder_add_many(spellings, real_folder, NULL);
    }
    return g_strv_builder_end(spellings);
}

// In C, GCC places a program's own malloc or getopt in the system header that declares it. These
// headers define nothing that gets hooks, so they need not be excluded.
static bool only_declares(const char *text)
{
    static const char *const names[] = {
        "assert.h", "ctype.h",   "dirent.h", "dlfcn.h",   "err.h",     "error.h",
        "fcntl.h",  "fnmatch.h", "getopt.h", "glob.h",    "libgen.h",  "malloc.h",
        "math.h",   "netdb.h",   "poll.h",   "pthread.h", "regex.h",   "search.h",
        "signal.h", "stdio.h",   "stdlib.h", "string.h",  "strings.h", "sys",
        "syslog.h", "time.h",    "unistd.h", "wchar.h",   "wctype.h",  NULL,
    };
    g_autofree char *name = g_path_get_basename(text);
    return g_strv_contains(names, name);
}

static void append_system_entries(GString *option, const char *folder, char *const *searched)
{
    g_auto(GStrv) texts = texts_for_entries(folder);
    for (char **text = texts; *text; text++) {
        g_autofree char *entry = g_canonicalize_filename(*text, "/");
        if (g_strv_contains((const char *const *)searched, entry))
            append_system_entries(option, entry, searched);
        else if (!only_declares(*text))
            append_text(option, *text);
    }
}

void flag_exclude_system_headers(GString *option, char *const *folders)
{
    static const char *const common_names[] = { "/usr/include", "/usr/local/include", NULL };
    g_auto(GStrv) spellings = spellings_of(folders);
    for (char **folder = spellings; *folder; folder++) {
        if (g_strv_contains((const char **)folder + 1, *folder) ||
            lies_inside_one_of(*folder, spellings))
            continue;
        g_autofree char *library_header = g_build_filename(*folder, "stdio.h", NULL);
        g_autofree char *mingw_header = g_build_filename(*folder, MINGW_HEADER, NULL);
        // MinGW's stdio.h and the like define functions, so they are left out with the rest.
        bool has_mere_declarations = g_file_test(library_header, G_FILE_TEST_EXISTS) &&
                                     !g_file_test(mingw_header, G_FILE_TEST_EXISTS);
        if (!g_strv_contains(common_names, *folder) && !has_mere_declarations) {
            append_whole_folder(option, *folder); // No project has a folder of such a name.
            continue;
        }
        append_system_entries(option, *folder, spellings);
    }
}

// "lib/util.c" is also part of "zlib/util.c" and "src/lib/util.c", and "io.c" of "audio.c".
static void warn_of_bystanders(const char *path, char *const *texts)
{
    char *const here[] = { ".", NULL };
    FTS *walk = fts_open(here, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    unsigned seen = 0, warnings = 0;
    for (FTSENT *entry; walk && seen++ < MOST_FILES_CHECKED && warnings < MOST_WARNINGS &&
                        (entry = fts_read(walk));) {
        if (entry->fts_level == FTS_ROOTLEVEL || entry->fts_info == FTS_DP)
            continue;
        const char *other = entry->fts_path + strlen("./");
        if (entry->fts_name[0] == '.' || strcmp(other, path) == 0) {
            fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        bool may_hold_one = entry->fts_info != FTS_D && strstr(other, path);
        for (char *const *text = texts; may_hold_one && *text; text++) {
            if (strstr(other, *text)) {
                command_warn("GCC will leave out %s as well, since its name holds \"%s\"", other,
                             *text);
                warnings++;
                break;
            }
        }
    }
    if (walk)
        fts_close(walk);
}

static void append_spelling(GString *option, const char *path)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_auto(GStrv) texts = is_folder ? texts_for_entries(path) : NULL;
    size_t size_bytes = 0;
    for (char **text = texts; text && *text; text++)
        size_bytes += strlen(*text) + 1;
    g_autofree char *whole = g_build_filename(path, is_folder ? "/" : NULL, NULL);
    char *const alone[] = { whole, NULL };
    char *const *chosen = texts && size_bytes <= MOST_BYTES_FOR_A_USERS_FOLDER ? texts : alone;
    for (char *const *text = chosen; *text; text++)
        append_text(option, *text);
    if (!g_path_is_absolute(path) && strcmp(path, ".") != 0)
        warn_of_bystanders(path, chosen);
}

// The way from the current folder to `absolute`, as in "vendor" or "../src/vendor".
static char *relative_spelling(const char *absolute)
{
    g_autofree char *here = g_get_current_dir();
    g_auto(GStrv) from = g_strsplit(here, "/", -1);
    g_auto(GStrv) to = g_strsplit(absolute, "/", -1);
    size_t shared = 0;
    while (from[shared] && to[shared] && strcmp(from[shared], to[shared]) == 0)
        shared++;

    GString *way = g_string_new(NULL);
    for (char **step = from + shared; *step; step++)
        g_string_append(way, **step ? "../" : "");
    g_autofree char *down = g_strjoinv("/", to + shared);
    g_string_append(way, *down ? down : ".");
    return g_string_free(way, FALSE);
}

struct ct_error *flag_exclude_path(GString *option, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return ct_fail(CT_FAULT_MISSING, "--exclude %s: %s; name a file or folder of sources", path,
                       g_strerror(errno));

    // GCC sees a file's name as the build spells it, which may be any of these ways.
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *relative = relative_spelling(absolute);
    append_spelling(option, relative);
    if (!strstr(absolute, relative))
        append_spelling(option, absolute);
    if (strcmp(real, absolute) != 0)
        append_spelling(option, real);
    return NULL;
}
