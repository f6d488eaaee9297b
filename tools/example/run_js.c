// Runs a JavaScript file on the Duktape engine: a real program for the demo, the tests and the
// benchmarks. The script sees print() and SCALE, which says how much work to do.
#include <stdio.h>
#include <stdlib.h>

#include "duktape.h"

static duk_ret_t print(duk_context *context)
{
    puts(duk_safe_to_string(context, 0));
    return 0;
}

static void push_file(duk_context *context, FILE *file)
{
    char block[4096];
    size_t size_bytes;
    duk_push_string(context, "");
    while ((size_bytes = fread(block, 1, sizeof block, file)) > 0) {
        duk_push_lstring(context, block, size_bytes);
        duk_concat(context, 2);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s SCRIPT [SCALE]\n", argv[0]);
        return 2;
    }
    FILE *script = fopen(argv[1], "r");
    if (!script) {
        perror(argv[1]);
        return 1;
    }

    duk_context *context = duk_create_heap_default();
    duk_push_c_function(context, print, 1);
    duk_put_global_string(context, "print");
    duk_push_number(context, argc > 2 ? strtod(argv[2], NULL) : 1);
    duk_put_global_string(context, "SCALE");
    push_file(context, script);
    fclose(script);

    int failed = duk_peval(context) != 0;
    if (failed)
        fprintf(stderr, "%s: %s\n", argv[1], duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
