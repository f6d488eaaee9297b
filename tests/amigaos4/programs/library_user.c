void library_call(void);

int main(void)
{
    library_call();
    return 0;
}
