set(VIZ_GENERATED_FRONTEND "" CACHE PATH
    "To build without Flex and Bison: a folder with frontend/lexer.yy.c, frontend/parser.tab.c and its header")

if(VIZ_GENERATED_FRONTEND)
    set(generated ${VIZ_GENERATED_FRONTEND})
else()
    find_package(BISON 3.6 REQUIRED)
    find_package(FLEX REQUIRED)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
    file(MAKE_DIRECTORY ${generated}/frontend)
    bison_target(parser parser.y ${generated}/frontend/parser.tab.c COMPILE_FLAGS -Wall)
    flex_target(lexer lexer.l ${generated}/frontend/lexer.yy.c)
    add_flex_bison_dependency(lexer parser)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(vizc_frontend STATIC ${sources}
    ${generated}/frontend/parser.tab.c ${generated}/frontend/parser.tab.h ${generated}/frontend/lexer.yy.c)
target_include_directories(vizc_frontend PRIVATE ${generated})
target_link_libraries(vizc_frontend PUBLIC vizc_support m)
