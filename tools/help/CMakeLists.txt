target_sources(calltick PRIVATE bash.c catalogue.c help.c man.c zsh.c)
