#include "flag_cache.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PRIVATE = 0700,
    KEY_DIGITS = 16
};

static bool needs_no_quoting(const char *path)
{
    for (const char *c = path; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("/._-+", *c) && (unsigned char)*c < 0x80)
            return false;
    return g_path_is_absolute(path);
}

// What is kept here gets linked into programs, so in a shared place it must be ours alone.
static bool make_private_folder(const char *path)
{
    struct stat status;
    mkdir(path, PRIVATE);
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static struct ct_error *find_root(char **root)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "calltick", NULL);
    if (needs_no_quoting(usual) && g_mkdir_with_parents(usual, PRIVATE) == 0 &&
        access(usual, W_OK) == 0) {
        *root = g_steal_pointer(&usual);
        return NULL;
    }

    // No quoting survives `$(calltick flag)`, and some builds run without a home folder.
    const char *temporary = needs_no_quoting(g_get_tmp_dir()) ? g_get_tmp_dir() : "/tmp";
    g_autofree char *spare = g_strdup_printf("%s/calltick-%u", temporary, geteuid());
    if (!make_private_folder(spare))
        return ct_fail(CT_FAULT_IO,
                       "cannot use %s, and %s is no private folder of yours; set XDG_CACHE_HOME to "
                       "a writable folder with no spaces or punctuation in its path",
                       usual, spare);
    *root = g_steal_pointer(&spare);
    return NULL;
}

static struct ct_error *cannot_make(const char *path)
{
    return ct_fail(CT_FAULT_IO, "cannot make %s: %s", path, g_strerror(errno));
}

static struct ct_error *make_folder_for(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, PRIVATE) == 0 ? NULL : cannot_make(parent);
}

struct ct_error *flag_cache_folder(const char *kind, const char *key, char **folder)
{
    g_autofree char *root = NULL;
    struct ct_error *error = find_root(&root);
    if (error)
        return error;

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *path = g_strdup_printf("%s/%s-%.*s", root, kind, KEY_DIGITS, digest);
    if (g_mkdir_with_parents(path, PRIVATE) != 0)
        return cannot_make(path);
    *folder = g_steal_pointer(&path);
    return NULL;
}

struct ct_error *flag_cache_write(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *old = NULL;
    if (g_file_get_contents(path, &old, NULL, NULL) && strcmp(old, text) == 0)
        return NULL;

    struct ct_error *error = make_folder_for(path);
    g_autoptr(GError) failure = NULL;
    if (!error && !g_file_set_contents(path, text, -1, &failure))
        return ct_fail(CT_FAULT_IO, "%s", failure->message);
    return error;
}

struct ct_error *flag_cache_link(const char *folder, const char *name, const char *target)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct ct_error *error = make_folder_for(path);
    if (!error && symlink(target, path) != 0 && errno != EEXIST)
        return cannot_make(path);
    return error;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char **flag_names_in(const char *folder)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.')
            g_strv_builder_add(builder, name);
    char **names = g_strv_builder_end(builder);
    qsort(names, g_strv_length(names), sizeof *names, compare_names);
    return names;
}
