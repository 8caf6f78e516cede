add_subdirectory(support)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/frontend/CMakeLists.txt) # DEV
add_subdirectory(frontend)
endif() # DEV

file(GLOB_RECURSE ir_sources CONFIGURE_DEPENDS ir/*.c)
if(ir_sources) # DEV
add_library(vizc_ir STATIC ${ir_sources})
target_link_libraries(vizc_ir PUBLIC vizc_frontend vizc_support m)
endif() # DEV

file(GLOB_RECURSE codegen_sources CONFIGURE_DEPENDS codegen/*.c)
if(codegen_sources) # DEV
add_library(vizc_codegen STATIC ${codegen_sources})
target_link_libraries(vizc_codegen PUBLIC vizc_ir)
endif() # DEV

file(GLOB ready CONFIGURE_DEPENDS driver/compile.c) # DEV
if(ready AND codegen_sources) # DEV
add_subdirectory(driver)
endif() # DEV
