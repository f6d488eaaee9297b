#include <stdlib.h>

int (*volatile pointer)(const char *);

int main(void)
{
    pointer = atoi;
    return pointer("0");
}
