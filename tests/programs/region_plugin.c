// As a library, a region called NAME. As a program, it runs each library that it is given in turn.
#include <calltick.h>

#include <dlfcn.h>

#ifdef NAME
void run(void)
{
    CALLTICK_SCOPE(NAME);
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    return 0;
}
#endif
