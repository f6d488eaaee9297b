// The trace as views of its file, so that it survives any ending. Where the file cannot grow, the
// trace goes on in memory and is written at exit. Windows will not shorten a file that has views,
// so the last extent stays whole.
#include "port/windows/win32.h"

enum {
    UNMAPPED_TIMELINE_BYTES = 64 << 20
};

static bool write_at(const char *bytes, size_t size_bytes, uint64_t offset)
{
    OVERLAPPED place = { .Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32) };
    DWORD count = 0;
    return WriteFile(shared->file.handle, bytes, (DWORD)size_bytes, &count, &place) &&
           count == size_bytes;
}

/** Writing the zeroes has the disk set room aside now: a page that has none faults. */
static char *map_next_part(const char *zeroes, size_t size_bytes)
{
    const struct trace_file *file = &shared->file;
    if (!write_at(zeroes, size_bytes, file->size_bytes))
        return NULL;
    HANDLE mapping = CreateFileMappingW(file->handle, NULL, PAGE_READWRITE, 0, 0, NULL);
    if (!mapping)
        return NULL;
    char *view = MapViewOfFile(mapping, FILE_MAP_WRITE, (DWORD)(file->size_bytes >> 32),
                               (DWORD)file->size_bytes, size_bytes);
    CloseHandle(mapping);
    return view;
}

static void go_on_in_memory(void)
{
    shared->file.mapped = false;
    warn_of_file(shared->file.path, GetLastError(),
                 "keeping the trace in memory, to try again at exit");
    ct_process_trouble(CT_TROUBLE_FILE, NULL);
    ct_timeline_fit(UNMAPPED_TIMELINE_BYTES);
}

/** Leaves three quarters of the disk to others. The file grows by a quarter at a time. */
static void fit_timeline(const WCHAR *path)
{
    size_t length = (size_t)lstrlenW(path);
    while (length && path[length - 1] != L'\\')
        length--;
    WCHAR *folder = shared->wide_scratch;
    ct_copy(folder, path, length * sizeof *path);
    folder[length] = L'\0';
    ULARGE_INTEGER room_bytes;
    if (GetDiskFreeSpaceExW(folder, &room_bytes, NULL, NULL))
        ct_timeline_fit(room_bytes.QuadPart / 5);
}

CT_LOCAL void trace_file_begin(void)
{
    struct trace_file *file = &shared->file;
    file->mapped = true;
    file->handle = trace_name_create(file->path);
    if (!file->handle)
        go_on_in_memory();
    else if (ct_process->settings.timeline.ring_bytes)
        fit_timeline(file->path);
}

CT_LOCAL void *ct_port_extend_trace(size_t size_bytes)
{
    struct trace_file *file = &shared->file;
    char *memory = file->extent_count < MOST_EXTENTS ? ct_port_reserve(size_bytes) : NULL;
    if (!memory)
        return NULL;
    char *view = file->mapped ? map_next_part(memory, size_bytes) : NULL;
    if (view) {
        ct_port_release(memory, size_bytes);
        memory = view;
    } else if (file->mapped) {
        go_on_in_memory();
    }
    file->extents[file->extent_count++] = (struct extent){ memory, size_bytes, file->mapped };
    file->size_bytes += size_bytes;
    if (ct_process->header)
        clock_measure_rate();
    return memory;
}

/** The file could not be made, or the program's clean-up has removed it. */
static void replace_missing_file(struct trace_file *file)
{
    bool is_there = file->handle && GetFileAttributesW(file->path) != INVALID_FILE_ATTRIBUTES;
    HANDLE fresh = is_there ? NULL : create_new_file(file->path);
    if (!fresh)
        return;
    if (file->handle)
        CloseHandle(file->handle);
    file->handle = fresh;
    for (unsigned i = 0; i < file->extent_count; i++)
        file->extents[i].mapped = file->mapped = false;
}

CT_LOCAL void trace_file_finish(void)
{
    struct trace_file *file = &shared->file;
    replace_missing_file(file);
    if (file->mapped || !file->handle)
        return;
    struct ct_format_header *header = ct_process->header;
    header->troubles &= ~(uint32_t)CT_TROUBLE_FILE;
    bool is_whole = true;
    uint64_t offset = 0;
    for (const struct extent *extent = file->extents; offset < header->used_bytes && is_whole;
         offset += extent++->size_bytes)
        is_whole = extent->mapped || write_at(extent->memory, extent->size_bytes, offset);
    if (is_whole)
        return;
    header->troubles |= CT_TROUBLE_FILE;
    if (!file->extents[0].mapped)
        write_at((const char *)header, sizeof *header, 0);
}

CT_LOCAL void ct_port_save(void)
{
    const struct trace_file *file = &shared->file;
    ct_port_lock();
    clock_measure_rate();
    trace_file_finish();
    if (!file->mapped) // The file falls behind again from here on.
        ct_process_trouble(CT_TROUBLE_FILE, NULL);
    for (unsigned i = 0; i < file->extent_count && file->extents[i].mapped; i++)
        FlushViewOfFile(file->extents[i].memory, 0);
    if (file->handle)
        FlushFileBuffers(file->handle);
    ct_port_unlock();
}
