// Where a trace goes. A name that is taken is never reused: cutting a file that another process
// has mapped would kill that process, and a planted link would have us write elsewhere.
#include "port/linux/linux.h"

#include <fcntl.h>

enum {
    MOST_NAME_ATTEMPTS = 100000
};

static void remember_program(void)
{
    struct text path = text_in(shared->scratch, sizeof shared->scratch);
    find_executable(&path);
    const char *name = path.bytes + path.length;
    while (name > path.bytes && name[-1] != '/')
        name--;
    // Leave room for the rest of the name.
    struct text program = text_in(shared->program, sizeof shared->program - 48);
    text_add(&program, *name ? name : "program");
}

static bool is_folder(const char *path)
{
    long folder = KERNEL(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        KERNEL(SYS_close, folder);
    return folder >= 0;
}

CT_LOCAL void trace_name_prepare(const char *setting)
{
    remember_program();
    struct text folder = text_in(shared->start_folder, sizeof shared->start_folder);
    struct text pattern = text_in(shared->name_pattern, sizeof shared->name_pattern);
    setting = setting ? setting : "";
    if (setting[0] != '/' && KERNEL(SYS_getcwd, folder.bytes, folder.capacity) > 0) {
        folder.length = ct_length(folder.bytes);
        text_add(&folder, folder.length > 1 ? "/" : "");
    }

    bool ends_in_slash = !*setting || setting[ct_length(setting) - 1] == '/';
    if (*setting && is_folder(setting)) {
        text_add(&folder, setting);
        text_add(&folder, ends_in_slash ? "" : "/");
        text_add(&pattern, CT_DEFAULT_TRACE_NAME);
    } else {
        text_add(&pattern, setting);
        text_add(&pattern, ends_in_slash ? CT_DEFAULT_TRACE_NAME : "");
    }
}

static void make_folders(struct text *path)
{
    for (size_t at = ct_length(shared->start_folder) + 1; at < path->length; at++) {
        if (path->bytes[at] == '/') {
            path->bytes[at] = '\0';
            KERNEL(SYS_mkdirat, AT_FDCWD, path->bytes, 0700);
            path->bytes[at] = '/';
        }
    }
}

static long create_new(const struct text *path)
{
    if (path->overflowed)
        return -ENAMETOOLONG;
    return KERNEL(SYS_openat, AT_FDCWD, path->bytes, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

CT_LOCAL int trace_name_create(struct text *path)
{
    long result = -EEXIST;
    for (unsigned attempt = 1; result == -EEXIST && attempt <= MOST_NAME_ATTEMPTS; attempt++) {
        *path = text_in(path->bytes, path->capacity);
        text_add(path, shared->start_folder);
        text_add_trace_name(path, shared->name_pattern, shared->program,
                            (uint64_t)shared->process_id, attempt);
        result = create_new(path);
        if (result == -ENOENT) {
            make_folders(path);
            result = create_new(path);
        }
    }
    // Whatever the umask is, the file must open again to grow.
    if (result >= 0)
        KERNEL(SYS_fchmod, result, 0600);
    return (int)result;
}
