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
