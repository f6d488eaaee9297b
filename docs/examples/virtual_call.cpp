#include <calltick_compare.h>

struct Shape {
    virtual int area() const = 0;
};

struct Square final : Shape {
    int side = 3;
    int area() const override
    {
        return side * side;
    }
};

struct Triangle final : Shape {
    int area() const override
    {
        return 6;
    }
};

Square square;
Triangle triangle; // With only one kind of shape, GCC would guess the callee.

template <class Type> static void thousand_calls()
{
    // The compiler cannot know what a volatile pointer points to.
    static Type *volatile shape = &square;
    for (int i = 0; i < 1000; i++)
        calltick_keep(shape->area());
}

int main()
{
    const calltick_variant variants[] = {
        { "virtual", thousand_calls<Shape> },
        { "direct", thousand_calls<Square> },
    };
    return calltick_compare(variants, 2);
}
