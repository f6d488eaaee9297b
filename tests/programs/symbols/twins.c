volatile int sink;
int first(int value);
int second(int value);

__attribute__((noinline, cold, noreturn)) void give_up(int value)
{
    for (;;)
        sink = value;
}

__attribute__((noinline)) int castor(int value)
{
    return sink * value + 5;
}

__attribute__((noinline)) int pollux(int value)
{
    return sink * value + 5;
}

int main(int count, char **words)
{
    (void)words;
    return first(count) + second(count) + castor(count) + pollux(count);
}
