add_library(vizc_support STATIC arena.c diagnostics.c kernels.c source.c table.c text.c types.c unicode.c)
target_include_directories(vizc_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
