#include "trace/liveness.h"

#include "trace/trace.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A process id alone proves nothing: ids are reused, and exec keeps one. The mapping does.
static bool maps_file(const char *task, const char *real_path, ino_t inode)
{
    g_autofree char *maps_path = g_build_filename(task, "maps", NULL);
    g_autofree char *maps = NULL;
    if (!g_file_get_contents(maps_path, &maps, NULL, NULL))
        return false;

    g_autofree char *inode_column = g_strdup_printf(" %ju ", (uintmax_t)inode);
    char *rest = maps;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *name = strchr(line, '/');
        if (name && strstr(line, " rw-s ") &&
            (strstr(line, inode_column) || g_strcmp0(name, real_path) == 0))
            return true;
    }
    return false;
}

static uint64_t ticks_by_our_clock(const struct ct_format_header *header)
{
    double seconds = (double)g_get_real_time() / 1e6 - (double)header->start_unix_ns / 1e9;
    return header->start_ticks +
           (uint64_t)CLAMP(seconds * (double)header->ticks_per_second, 0, 0x1p62);
}

/** A Windows process is not in /proc. Its ticker stamps the header at least every 30 ms. */
static bool is_still_stamped(const struct ct_format_header *header, const char *path)
{
    enum {
        MOST_CLOCK_SKEW_SECONDS = 60,
        LOOKS = 25,
        LOOK_MICROSECONDS = 10 * 1000,
    };
    uint64_t stale = header->last_ticks + MOST_CLOCK_SKEW_SECONDS * header->ticks_per_second;
    if (header->timing != CT_TIMING_AUTO || ticks_by_our_clock(header) > stale)
        return false;
    struct ct_format_header later = *header;
    for (int i = 0; i < LOOKS && later.last_ticks == header->last_ticks; i++) {
        g_usleep(LOOK_MICROSECONDS);
        ct_error_destroy(ct_trace_peek(path, &later));
    }
    return later.last_ticks != header->last_ticks;
}

bool ct_liveness_is_running(const struct ct_format_header *header, const char *path,
                            const struct stat *status)
{
    if (header->ending != CT_ENDING_NONE)
        return false;
    if (header->system == CT_SYSTEM_WINDOWS)
        return is_still_stamped(header, path);
    g_autofree char *tasks_path = g_strdup_printf("/proc/%" PRIu64 "/task", header->process_id);
    g_autoptr(GDir) tasks = g_dir_open(tasks_path, 0, NULL);
    g_autofree char *real_path = realpath(path, NULL);

    // A main thread that has left shows no mappings, so the next one is asked too.
    const char *name;
    for (int tries = 0; tasks && tries < 2 && (name = g_dir_read_name(tasks)); tries++) {
        g_autofree char *task = g_build_filename(tasks_path, name, NULL);
        if (maps_file(task, real_path, status->st_ino))
            return true;
    }
    return false;
}

uint64_t ct_liveness_ticks_now(const struct ct_format_header *header)
{
    return header->system == CT_SYSTEM_WINDOWS ? header->last_ticks : ticks_by_our_clock(header);
}
