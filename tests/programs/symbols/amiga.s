# Stabs as AmigaOS 4's compilers and linker leave them: no end-of-function records, no line in
# N_FUN, functions out of order, and a library function with no stabs in their midst.
        .stabs  "Work:proj/",100,0,0,.Lstart
        .stabs  "src/main.c",100,0,0,.Lstart
        .text
.Lstart:
        .globl  _start
        .type   _start,@function
_start: nop
        .size   _start,.-_start

        .stabs  "main:F(0,1)",36,0,0,main
        .subsection 1
        .type   main,@function
main:
1:      .stabn  68,0,10,1b-main
        nop
1:      .stabn  68,0,11,1b-main
1:      .stabn  68,0,12,1b-main
        bl      printf
        .stabs  "/include/gr\366\337e.h",132,0,0,.Lstart
1:      .stabn  68,0,3,1b-main
        nop
        .stabs  "src/main.c",132,0,0,.Lstart
1:      .stabn  68,0,13,1b-main
        blr
        .size   main,.-main

        .type   printf,@function
printf: nop
        blr
        .size   printf,.-printf

        .subsection 0
        .stabs  "SDK:include/inline.h",132,0,0,.Lstart
        .stabs  "_ZN4Gfx24drawEi:f(0,1)",36,0,0,_ZN4Gfx24drawEi
        .type   _ZN4Gfx24drawEi,@function
_ZN4Gfx24drawEi:
1:      .stabn  68,0,40,1b-_ZN4Gfx24drawEi
        nop
1:      .stabn  68,0,41,1b-_ZN4Gfx24drawEi
        blr
        .size   _ZN4Gfx24drawEi,.-_ZN4Gfx24drawEi
