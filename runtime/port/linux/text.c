// Reading text without the C library.
#include "port/linux/linux.h"

#include <fcntl.h>

CT_LOCAL size_t read_small_file(const char *path, char *buffer, size_t capacity)
{
    long descriptor = KERNEL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = 0;
    if (descriptor >= 0) {
        length = KERNEL(SYS_read, descriptor, buffer, capacity - 1);
        KERNEL(SYS_close, descriptor);
    }
    buffer[length > 0 ? length : 0] = '\0';
    return length > 0 ? (size_t)length : 0;
}

CT_LOCAL size_t read_thread_file(int thread_id, const char *name, char *buffer, size_t capacity)
{
    char bytes[48];
    struct text path = text_in(bytes, sizeof bytes);
    text_add(&path, "/proc/self/task/");
    text_add_number(&path, (uint64_t)thread_id);
    text_add(&path, "/");
    text_add(&path, name);
    return read_small_file(path.bytes, buffer, capacity);
}

CT_LOCAL const char *stat_field(const char *stat, int number)
{
    const char *field = stat + ct_length(stat);
    while (field > stat && field[-1] != ')')
        field--;
    for (int at = 2; *field && at < number; field++)
        at += *field == ' ';
    return field;
}
