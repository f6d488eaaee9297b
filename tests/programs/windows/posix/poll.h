#include <stdint.h>

void sleep_for_ms(uint32_t ms) __asm__("Sleep");

#define poll(descriptors, count, ms) sleep_for_ms(ms)
