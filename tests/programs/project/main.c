// A program and a library, as small projects have them. Calls area() five times.
#include "shapes.h"

#include <stdio.h>

int main(void)
{
    int sum = 0;
    for (int side = 1; side <= 5; side++)
        sum += area(side);
    printf("%d\n", sum);
    return 0;
}
