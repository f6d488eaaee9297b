// Calls a library that it is linked with.
int red_run(int count);

int main(void)
{
    return red_run(1000) != 1000;
}
