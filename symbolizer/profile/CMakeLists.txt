add_library(calltick_profile STATIC
    diff.c
    distortion.c
    functions.c
    grafts.c
    interval.c
    lines.c
    merge.c
    modules.c
    name_cache.c
    noise.c
    pairing.c
    profile.c
    region_misuse.c
    seal.c
    selection.c
    share_out.c
    spot_names.c
    spots.c
    sum_up.c
    threads.c
    tree_times.c
    waiting.c
)
target_link_libraries(calltick_profile PUBLIC calltick_trace calltick_symbols m)
