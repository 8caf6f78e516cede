cmake_minimum_required(VERSION 3.20)
project(Viz VERSION 0.1.0 DESCRIPTION "A compiler for scientific visualization" LANGUAGES C)

option(VIZ_SANITIZE "Build the compiler, the runtime and compiled programs with ASan and UBSan" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Werror)

if(VIZ_SANITIZE)
    set(VIZ_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
    add_compile_options(${VIZ_SANITIZER_FLAGS})
    add_link_options(${VIZ_SANITIZER_FLAGS})
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)

# The build folder is laid out as an installed tree, because vizc finds its files relative to itself.
function(viz_mirror target pattern folder)
    file(GLOB files CONFIGURE_DEPENDS ${pattern})
    set(destination ${PROJECT_BINARY_DIR}/${folder})
    add_custom_command(
        OUTPUT ${target}.stamp
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${destination}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${destination}
        COMMAND ${CMAKE_COMMAND} -E copy ${files} ${destination}
        COMMAND ${CMAKE_COMMAND} -E touch ${target}.stamp
        DEPENDS ${files}
        COMMENT "Copying to ${folder}"
        VERBATIM)
    add_custom_target(${target} ALL DEPENDS ${target}.stamp)
endfunction()
viz_mirror(viz_headers runtime/include/viz/*.h include/viz)
viz_mirror(viz_stdlib stdlib/*.viz share/viz)
viz_mirror(viz_binding python/vizc/_binding.py share/viz-python)

add_subdirectory(runtime)
add_subdirectory(compiler)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
