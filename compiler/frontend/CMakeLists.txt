find_package(BISON 3.6 REQUIRED)
find_package(FLEX REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/frontend)
bison_target(parser parser.y ${generated}/frontend/parser.tab.c COMPILE_FLAGS -Wall)
flex_target(lexer lexer.l ${generated}/frontend/lexer.yy.c)
add_flex_bison_dependency(lexer parser)

add_library(
    vizc_frontend STATIC
    ${BISON_parser_OUTPUTS}
    ${FLEX_lexer_OUTPUTS}
    advice.c
    builtins_field.c
    builtins_file.c
    builtins_number.c
    builtins_sequence.c
    builtins_library.c
    builtins_strand.c
    builtins_tensor.c
    calls.c
    comprehensions.c
    constants.c
    conversions.c
    effects.c
    expressions.c
    flow.c
    frontend.c
    function_values.c
    functions.c
    globals.c
    indexing.c
    lifting.c
    scopes.c
    signatures.c
    statements.c
    strands.c
    syntax.c
    syntax_errors.c
    tokens.c
    tree.c
    type_rules.c
    type_syntax.c)
target_include_directories(vizc_frontend PRIVATE ${generated})
target_link_libraries(vizc_frontend PUBLIC vizc_support m)
