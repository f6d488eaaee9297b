// Where a trace goes. A name that is taken is never reused: cutting a file that another process
// has mapped would kill that process, and a planted link would have us write elsewhere.
#include "port/linux/linux.h"

#include <fcntl.h>

#define DEFAULT_NAME "%e.%p.calltick"
#define NAME_ENDING ".calltick"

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
        text_add(&pattern, DEFAULT_NAME);
    } else {
        text_add(&pattern, setting);
        text_add(&pattern, ends_in_slash ? DEFAULT_NAME : "");
    }
}

/** Returns whether the process id is part of the name. */
static bool expand_pattern(struct text *path)
{
    bool has_id = false;
    text_add(path, shared->start_folder);
    for (const char *at = shared->name_pattern; *at; at++) {
        char letter[2] = { *at, '\0' };
        bool is_code = *at == '%' && (at[1] == 'p' || at[1] == 'e' || at[1] == '%');
        at += is_code;
        if (is_code && *at == 'p')
            text_add_number(path, (uint64_t)shared->process_id);
        else
            text_add(path, is_code && *at == 'e' ? shared->program : letter);
        has_id = has_id || (is_code && *at == 'p');
    }
    return has_id;
}

/** a.calltick, a.PID.calltick, a.PID-2.calltick and so on. */
static void compose_name(struct text *path, unsigned attempt)
{
    *path = text_in(path->bytes, path->capacity);
    bool has_id = expand_pattern(path);
    size_t ending_length = sizeof NAME_ENDING - 1;
    bool has_ending = path->length >= ending_length &&
                      ct_same_text(path->bytes + path->length - ending_length, NAME_ENDING);
    if (has_ending)
        path->length -= ending_length;
    if (!has_id && attempt > 1) {
        text_add(path, ".");
        text_add_number(path, (uint64_t)shared->process_id);
        attempt--;
    }
    if (attempt > 1) {
        text_add(path, "-");
        text_add_number(path, attempt);
    }
    text_add(path, has_ending ? NAME_ENDING : "");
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
        compose_name(path, attempt);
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
