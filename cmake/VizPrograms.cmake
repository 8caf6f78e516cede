# Viz programs as ordinary CMake targets. docs/install.md describes the two functions.
#
# vizc makes an object that holds the program and the runtime, and CMake links it. So names, sonames, run paths and
# installation work as for any other target.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Makes `target`, which exists, out of the object STEM.o in `folder`. The other arguments go to vizc.
function(_viz_compile target source folder stem other_outputs)
    foreach(language Fortran CXX C)
        if(CMAKE_${language}_COMPILER_LOADED)
            set(linker ${language})
        endif()
    endforeach()
    if(NOT DEFINED linker)
        message(FATAL_ERROR "To link ${target}, the project must enable C, CXX or Fortran")
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    set(object "${folder}/${stem}.o")
    file(MAKE_DIRECTORY "${folder}")
    # Much of the runtime is in headers that only programs include.
    get_target_property(patterns Viz::runtime INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM patterns APPEND /viz/*.h)
    file(GLOB headers CONFIGURE_DEPENDS ${patterns})
    add_custom_command(
        OUTPUT "${object}" ${other_outputs}
        COMMAND Viz::vizc ${ARGN} "--depfile=${object}.d" -o "${object}" "${source}"
        DEPENDS "${source}" Viz::vizc Viz::runtime ${headers}
        DEPFILE "${object}.d"
        COMMENT "Compiling Viz program ${target}"
        VERBATIM)
    target_sources(${target} PRIVATE "${object}" ${other_outputs})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE ${linker})
    # With the flags themselves, an exported target needs nothing of this package.
    get_target_property(libraries Viz::dependencies INTERFACE_LINK_LIBRARIES)
    if("--mpi" IN_LIST ARGN)
        get_target_property(mpi_libraries Viz::dependencies VIZ_MPI_LIBRARIES)
        list(APPEND libraries ${mpi_libraries})
    endif()
    if(ARGN MATCHES "--target[=;]cuda")
        get_target_property(cuda_libraries Viz::dependencies VIZ_CUDA_LIBRARIES)
        list(APPEND libraries ${cuda_libraries})
    endif()
    target_link_libraries(${target} PRIVATE ${libraries})
    # Only a sanitized host can load a sanitized library.
    list(FILTER libraries INCLUDE REGEX "^-fsanitize=")
    target_link_options(${target} INTERFACE ${libraries})
endfunction()

function(viz_add_executable target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
    list(LENGTH arg_UNPARSED_ARGUMENTS count)
    if(NOT count EQUAL 1)
        message(FATAL_ERROR "Usage: viz_add_executable(TARGET PROGRAM [OPTIONS FLAG...])")
    endif()
    add_executable(${target})
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.vizc")
    _viz_compile(${target} "${arg_UNPARSED_ARGUMENTS}" "${folder}" ${target} "" --object ${arg_OPTIONS})
endfunction()

function(viz_add_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" NAMESPACE OPTIONS)
    list(LENGTH arg_UNPARSED_ARGUMENTS count)
    if(NOT count EQUAL 1 OR (arg_STATIC AND arg_SHARED) OR "NAMESPACE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "Usage: viz_add_library(TARGET [STATIC|SHARED] PROGRAM [NAMESPACE P] [OPTIONS FLAG...])")
    endif()
    if(NOT DEFINED arg_NAMESPACE)
        string(MAKE_C_IDENTIFIER ${target} arg_NAMESPACE)
    endif()
    if(arg_SHARED OR (BUILD_SHARED_LIBS AND NOT arg_STATIC))
        add_library(${target} SHARED)
        # OpenMP's threads outlive a world, so their code must never be unloaded.
        target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    else()
        add_library(${target} STATIC)
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.vizc")
    get_filename_component(stem "${arg_UNPARSED_ARGUMENTS}" NAME_WLE)
    set(header "${folder}/${stem}.h")
    set(manifest "${folder}/${stem}.json")
    _viz_compile(${target} "${arg_UNPARSED_ARGUMENTS}" "${folder}" "${stem}" "${header};${manifest}"
        --static --namespace=${arg_NAMESPACE} ${arg_OPTIONS})
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
    set_target_properties(${target} PROPERTIES PUBLIC_HEADER "${header}" VIZ_MANIFEST "${manifest}")
endfunction()

cmake_policy(POP)
