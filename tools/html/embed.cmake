# Joins page.html, page.css and SCRIPTS into page_markup.c, in the current folder.
# The scripts become one module, so their imports and exports go.
set(SCRIPT "")
foreach(path IN LISTS SCRIPTS)
    file(READ "${path}" text)
    string(APPEND SCRIPT "\n${text}")
endforeach()
string(REGEX REPLACE "\nimport [^;]*;" "" SCRIPT "${SCRIPT}")
string(REPLACE "\nexport " "\n" SCRIPT "${SCRIPT}")
file(READ "${CMAKE_CURRENT_LIST_DIR}/page/page.css" STYLE)
file(READ "${CMAKE_CURRENT_LIST_DIR}/page/page.html" markup)
string(CONFIGURE "${markup}" markup @ONLY)

string(HEX "${markup}" bytes)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE page_markup.c "const char page_markup[] = \"${bytes}\";\n")
