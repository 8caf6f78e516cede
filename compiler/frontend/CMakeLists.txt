find_package(BISON 3.6 REQUIRED)
find_package(FLEX REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/frontend)
bison_target(parser parser.y ${generated}/frontend/parser.tab.c COMPILE_FLAGS -Wall)
flex_target(lexer lexer.l ${generated}/frontend/lexer.yy.c)
add_flex_bison_dependency(lexer parser)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(vizc_frontend STATIC ${BISON_parser_OUTPUTS} ${FLEX_lexer_OUTPUTS} ${sources})
target_include_directories(vizc_frontend PRIVATE ${generated})
target_link_libraries(vizc_frontend PUBLIC vizc_support m)
