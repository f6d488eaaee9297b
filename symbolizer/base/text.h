// Names and paths from traces, binaries and sources are bytes that nobody has vouched for.
#ifndef CT_TEXT_H
#define CT_TEXT_H

/**
 * A copy that is safe to show: UTF-8 (bytes that are not are taken as Latin-1), with U+FFFD in
 * place of each control character. The caller frees it with g_free.
 */
char *ct_text_printable(const char *bytes);

#endif
