#include "base/error.h"

#include <glib.h>

struct ct_error {
    enum ct_fault fault;
    char *text;
};

struct ct_error *ct_fail(enum ct_fault fault, const char *format, ...)
{
    struct ct_error *error = g_new(struct ct_error, 1);
    va_list arguments;
    va_start(arguments, format);
    *error = (struct ct_error){ fault, g_strdup_vprintf(format, arguments) };
    va_end(arguments);
    return error;
}

struct ct_error *ct_error_about(const char *subject, struct ct_error *cause)
{
    if (!cause)
        return NULL;
    struct ct_error *error = ct_fail(cause->fault, "%s: %s", subject, cause->text);
    ct_error_destroy(cause);
    return error;
}

enum ct_fault ct_error_fault(const struct ct_error *error)
{
    return error->fault;
}

const char *ct_error_text(const struct ct_error *error)
{
    return error->text;
}

void ct_error_destroy(struct ct_error *error)
{
    if (error)
        g_free(error->text);
    g_free(error);
}
