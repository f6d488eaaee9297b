// Tells Wine, for as long as its server lives, that the prefix has been booted. Otherwise a program
// that starts at the same moment as another waits five minutes for that.
#define EVENT_NAME L"\\KernelObjects\\__wineboot_event"

enum {
    OBJECT_IS_PERMANENT = 0x10,
    EVENT_ALL_RIGHTS = 0x1F0003
};

// Declared here, since every run of the tests compiles this and windows.h is slow.
struct counted_text {
    unsigned short bytes, capacity;
    const void *text;
};

struct object {
    unsigned size;
    void *folder;
    const struct counted_text *name;
    unsigned attributes;
    void *security[2];
};

int NtCreateEvent(void **event, unsigned rights, const struct object *object, int kind, int is_set);

int main(void)
{
    const struct counted_text name = { sizeof EVENT_NAME - 2, sizeof EVENT_NAME, EVENT_NAME };
    const struct object object = { sizeof object, 0, &name, OBJECT_IS_PERMANENT, { 0, 0 } };
    void *event;
    return NtCreateEvent(&event, EVENT_ALL_RIGHTS, &object, 0, 1) != 0;
}
