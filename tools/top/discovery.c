// A program keeps its trace mapped, so the kernel already has the list: the runtime needs no
// registry, and none can go stale.
#include "top/discovery.h"

#include "trace/folder.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <string.h>

enum {
    RECENT_SECONDS = 120
};

/** Devices are mapped too, and opening one can have effects. */
static bool is_trace(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    struct ct_format_header header;
    struct ct_error *error = ct_trace_peek(path, &header);
    ct_error_destroy(error);
    return !error;
}

static void search_process(const char *process, GHashTable *tried, GPtrArray *found)
{
    g_autofree char *maps_path = g_build_filename("/proc", process, "maps", NULL);
    g_autofree char *maps = NULL;
    if (!g_file_get_contents(maps_path, &maps, NULL, NULL))
        return;
    char *rest = maps;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *name = strchr(line, '/');
        if (!name || !strstr(line, " rw-s ") || !g_hash_table_add(tried, g_strdup(name)))
            continue;
        g_autoptr(GString) path = g_string_new(name);
        g_string_replace(path, "\\012", "\n", 0);
        if (is_trace(path->str))
            g_ptr_array_add(found, g_strdup(path->str));
    }
}

void discover_running(GPtrArray *found)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));)
        if (g_ascii_isdigit(*name))
            search_process(name, tried, found);
}

void discover_recent(const char *folder, GPtrArray *found)
{
    gint64 since = g_get_real_time() / G_USEC_PER_SEC - RECENT_SECONDS;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        bool is_recent = g_str_has_suffix(name, CT_TRACE_SUFFIX) && stat(path, &status) == 0 &&
                         S_ISREG(status.st_mode) && status.st_mtime >= since;
        char *real = is_recent ? realpath(path, NULL) : NULL;
        if (real)
            g_ptr_array_add(found, real);
    }
}
