AC_INIT([shapes], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_CHECK_FUNC([longjmp], [], [AC_MSG_ERROR([a function that exists was not found])])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([a function that does not exist was found])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
