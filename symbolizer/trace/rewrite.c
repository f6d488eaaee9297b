#include "trace/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool copy_bytes(struct ct_cursor *cursor, uint64_t offset, size_t size_bytes, FILE *file)
{
    cursor->offset = offset;
    while (size_bytes) {
        uint8_t piece[sizeof cursor->window];
        size_t piece_bytes = MIN(size_bytes, sizeof piece);
        if (!ct_cursor_read_bytes(cursor, piece_bytes, piece)) {
            errno = cursor->failure ? cursor->failure : EIO;
            return false;
        }
        if (fwrite(piece, piece_bytes, 1, file) != 1)
            return false;
        size_bytes -= piece_bytes;
    }
    return true;
}

static bool copy_chunks(const struct ct_trace *trace, FILE *file)
{
    struct ct_cursor *cursor = trace->cursor;
    if (!copy_bytes(cursor, 0, trace->header.header_bytes, file))
        return false;
    for (guint i = 0; i < trace->chunks->len; i++) {
        const struct ct_trace_chunk *chunk =
            &g_array_index(trace->chunks, struct ct_trace_chunk, i);
        if (chunk->header.kind != CT_CHUNK_NAMES &&
            !copy_bytes(cursor, chunk->offset, chunk->header.size_bytes, file))
            return false;
    }
    return true;
}

/** The header comes last: until then, a reader sees nothing new. */
static bool finish_file(const struct ct_trace *trace, FILE *file)
{
    const struct ct_cursor *cursor = trace->cursor;
    g_autoptr(GByteArray) names = g_byte_array_new();
    for (guint i = 0; i < trace->modules->len; i++) {
        const struct ct_trace_module *module = trace->modules->pdata[i];
        if (module->sealed)
            ct_name_table_write(module->sealed, module->id, cursor->swaps, names);
    }
    if (names->len && fwrite(names->data, names->len, 1, file) != 1)
        return false;

    struct ct_format_header header = trace->header;
    header.used_bytes = (uint64_t)ftello(file);
    if (cursor->swaps)
        ct_layout_swap(&ct_layout_header, &header);
    const struct timespec times[] = { cursor->status.st_atim, cursor->status.st_mtim };
    return fseeko(file, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, file) == 1 &&
           fflush(file) == 0 && futimens(fileno(file), times) == 0;
}

/** Gives an errno, or 0. */
static int replace_file(const struct ct_trace *trace, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".calltick-seal-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return errno;

    // Where the owner cannot be kept, the copy stays private to whoever made it.
    const struct stat *status = &trace->cursor->status;
    if (fchown(descriptor, status->st_uid, status->st_gid) == 0)
        fchmod(descriptor, status->st_mode & ACCESSPERMS);

    FILE *file = fdopen(descriptor, "w");
    int failure =
        file && copy_chunks(trace, file) && finish_file(trace, file) && fsync(descriptor) == 0
            ? 0
            : errno;
    if ((file ? fclose(file) : close(descriptor)) != 0 && !failure)
        failure = errno;
    if (!failure && rename(draft, path) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

/** A timeline can take gigabytes, so its first names are added without a copy. */
static bool append_names(const struct ct_trace *trace)
{
    for (guint i = 0; i < trace->chunks->len; i++)
        if (g_array_index(trace->chunks, struct ct_trace_chunk, i).header.kind == CT_CHUNK_NAMES)
            return false;
    FILE *file = fopen(trace->path, "r+e");
    if (!file)
        return false;
    struct stat status;
    off_t end = (off_t)trace->header.used_bytes;
    bool is_done =
        fstat(fileno(file), &status) == 0 && status.st_dev == trace->cursor->status.st_dev &&
        status.st_ino == trace->cursor->status.st_ino && ftruncate(fileno(file), end) == 0 &&
        fseeko(file, end, SEEK_SET) == 0 && finish_file(trace, file);
    return fclose(file) == 0 && is_done;
}

struct ct_error *ct_trace_rewrite(const struct ct_trace *trace)
{
    if (trace->is_running)
        return ct_fail(CT_FAULT_IO, "%s: the program still runs; seal the trace when it has ended",
                       trace->path);
    const GArray *chunks = trace->chunks;
    uint64_t listed_bytes = trace->header.header_bytes;
    for (guint i = 0; i < chunks->len; i++)
        listed_bytes += g_array_index(chunks, struct ct_trace_chunk, i).header.size_bytes;
    if (listed_bytes != trace->header.used_bytes || listed_bytes > trace->cursor->end)
        return ct_fail(CT_FAULT_CORRUPT, "%s: the file is cut short, so it is left as it is",
                       trace->path);

    if (trace->has_timeline && append_names(trace))
        return NULL;
    g_autofree char *path = realpath(trace->path, NULL);
    int failure = path ? replace_file(trace, path) : errno;
    if (failure)
        return ct_fail(CT_FAULT_IO, "%s: cannot write its replacement, so it is left as it is: %s",
                       trace->path, g_strerror(failure));
    return NULL;
}
