cmake_minimum_required(VERSION 3.20)
project(Viz VERSION 0.1.0 DESCRIPTION "A compiler for scientific visualization" LANGUAGES C)

option(VIZ_SANITIZE "Build the compiler and the runtime with ASan and UBSan" OFF)
option(VIZ_SANITIZE_PROGRAMS "With VIZ_SANITIZE, instrument generated code too, which then compiles slowly" ON)
string(COMPARE EQUAL ${PROJECT_SOURCE_DIR} ${CMAKE_SOURCE_DIR} is_top_level)
option(VIZ_WERROR "Treat the C compiler's warnings as errors" ${is_top_level})

if(is_top_level)
    option(BUILD_TESTING "Build the tests" ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
    # The build type is the enclosing project's, whose programs should be fast even if it sets none.
    add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra)
if(VIZ_WERROR)
    add_compile_options(-Werror)
endif()

if(VIZ_SANITIZE)
    set(VIZ_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize=alignment -fno-sanitize-recover=all
        -fno-omit-frame-pointer -g1)
    add_compile_definitions(VIZ_SANITIZE)
    add_compile_options(${VIZ_SANITIZER_FLAGS})
    # gcc warns falsely in instrumented code that it optimises.
    add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    add_link_options(${VIZ_SANITIZER_FLAGS})
endif()

include(cmake/Libraries.cmake)
include(cmake/Cuda.cmake)
include(cmake/Mpi.cmake)
include(cmake/Viewer.cmake)

# The build folder is laid out as an installed tree, because vizc finds its files relative to itself.
# A $<1:...> around an output folder keeps a generator from adding the configuration to it.
function(viz_mirror target source pattern folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${source}/${pattern})
    set(destination ${PROJECT_BINARY_DIR}/${folder})
    set(copies)
    foreach(file ${files})
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/${source} ${file})
        list(APPEND copies COMMAND ${CMAKE_COMMAND} -E copy ${file} ${destination}/${name})
    endforeach()
    add_custom_command(
        OUTPUT ${target}.stamp
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${destination}
        ${copies}
        COMMAND ${CMAKE_COMMAND} -E touch ${target}.stamp
        DEPENDS ${files}
        COMMENT "Copying to ${folder}"
        VERBATIM)
    add_custom_target(${target} ALL DEPENDS ${target}.stamp)
endfunction()
viz_mirror(viz_headers runtime/include/viz *.h include/viz)
viz_mirror(viz_stdlib stdlib *.viz share/viz)
viz_mirror(viz_binding python/vizc/_binding *.py share/viz-python)
viz_mirror(viz_page runtime/viewer/page *.* share/viz-viewer)

add_subdirectory(runtime)
add_subdirectory(compiler)

# What find_package(Viz) gives, for a project that encloses this one.
add_executable(Viz::vizc ALIAS vizc)
add_library(Viz::runtime ALIAS viz)
add_library(viz_dependencies INTERFACE)
target_link_libraries(viz_dependencies INTERFACE ${VIZ_PROGRAM_LIBRARIES})
set_target_properties(viz_dependencies PROPERTIES VIZ_CUDA_LIBRARIES "${VIZ_CUDA_LIBRARIES}" VIZ_MPI_LIBRARIES "${VIZ_MPI_LIBRARIES}")
add_library(Viz::dependencies ALIAS viz_dependencies)
include(cmake/VizPrograms.cmake)

if(is_top_level)
    include(cmake/Install.cmake)
    include(cmake/Packages.cmake)
    if(BUILD_TESTING)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()
