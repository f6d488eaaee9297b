#include "shapes.h"

__attribute__((noinline)) static int square(int side)
{
    return side * side;
}

int area(int side)
{
    return square(side);
}
