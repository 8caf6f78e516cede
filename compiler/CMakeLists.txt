add_subdirectory(support)
add_subdirectory(frontend)

file(GLOB_RECURSE ir_sources CONFIGURE_DEPENDS ir/*.c)
add_library(vizc_ir STATIC ${ir_sources})
target_link_libraries(vizc_ir PUBLIC vizc_frontend vizc_support m)

file(GLOB_RECURSE codegen_sources CONFIGURE_DEPENDS codegen/*.c)
add_library(vizc_codegen STATIC ${codegen_sources})
target_link_libraries(vizc_codegen PUBLIC vizc_ir)

add_subdirectory(driver)
