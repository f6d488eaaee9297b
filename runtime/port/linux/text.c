// Text without the C library, for paths and messages that are made inside a hook.
#include "port/linux/linux.h"

#include <fcntl.h>

CT_LOCAL struct text text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){ buffer, capacity, 0, false };
}

CT_LOCAL void text_add(struct text *text, const char *more)
{
    for (; *more && !text->overflowed; more++) {
        text->overflowed = text->length + 1 == text->capacity;
        if (!text->overflowed)
            text->bytes[text->length++] = *more;
    }
    text->bytes[text->length] = '\0';
}

CT_LOCAL void text_add_number(struct text *text, uint64_t number)
{
    char digits[21];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    text_add(text, first);
}

CT_LOCAL long text_number(const char *digits)
{
    long value = 0;
    for (; *digits >= '0' && *digits <= '9'; digits++)
        value = value * 10 + *digits - '0';
    return value;
}

CT_LOCAL const char *text_find(const char *text, const char *part)
{
    size_t length = ct_length(part);
    for (; *text; text++)
        if (ct_same_bytes(text, part, length))
            return text;
    return NULL;
}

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
