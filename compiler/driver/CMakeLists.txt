list(JOIN VIZ_PROGRAM_LIBRARIES "\", \"" VIZ_LINK_FLAGS)
list(JOIN VIZ_CUDA_LIBRARIES "\", \"" cuda_link_flags)

# The default compiler of a sanitized build is the one whose sanitizers the runtime has.
list(JOIN VIZ_SANITIZER_FLAGS " " sanitizer_flags)
if(VIZ_SANITIZE)
    get_filename_component(VIZ_DEFAULT_COMPILER ${CMAKE_C_COMPILER} NAME)
    set(VIZ_DEFAULT_LINKER ${VIZ_DEFAULT_COMPILER})
else()
    set(VIZ_DEFAULT_COMPILER clang)
    # Starting clang again, only to start ld, would take nearly as long as the link itself.
    set(VIZ_DEFAULT_LINKER cc)
endif()
configure_file(config.h.in config.h)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(vizc ${sources})
set_target_properties(vizc PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
target_include_directories(vizc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vizc PRIVATE vizc_codegen)
add_dependencies(vizc viz vizc-info viz_headers viz_stdlib viz_binding)
if(VIZ_CUDA)
    add_dependencies(vizc viz_cuda)
endif()
