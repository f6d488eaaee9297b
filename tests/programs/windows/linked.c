// A program that needs plugin.c's DLL from its start.
void plugin_run(int calls);

int main(void)
{
    plugin_run(1000);
    return 0;
}
