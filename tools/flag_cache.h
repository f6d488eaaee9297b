// The folder where `calltick flag` keeps what it makes. Many processes use it at once.
#ifndef CT_FLAG_CACHE_H
#define CT_FLAG_CACHE_H

#include "base/error.h"

/**
 * Makes the folder for `key`, a text that holds all that its contents depend on. The path needs no
 * quoting in a shell, a makefile, a response file or a specs file. The caller frees it with g_free.
 */
struct ct_error *flag_cache_folder(const char *kind, const char *key, char **folder);

/** Atomically gives `folder`/`name` this text. A file that has it already is left untouched. */
struct ct_error *flag_cache_write(const char *folder, const char *name, const char *text);

/** Makes `folder`/`name` a link to `target`, which must follow from the folder's key. */
struct ct_error *flag_cache_link(const char *folder, const char *name, const char *target);

/** A folder's entries in order, hidden ones aside; none if it is no folder. Free with g_strfreev.
 */
char **flag_names_in(const char *folder);

#endif
