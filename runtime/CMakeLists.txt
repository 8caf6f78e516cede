# One static library for the baseline CPU. A linker takes its `main` only for a program that has none.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
file(GLOB info_sources CONFIGURE_DEPENDS info/*.c)
file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.c)
file(GLOB viewer_sources CONFIGURE_DEPENDS viewer/*.c)
list(REMOVE_ITEM sources ${info_sources} ${mpi_sources} ${viewer_sources})
add_library(viz STATIC ${sources})
set_target_properties(viz PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
target_include_directories(viz PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} include)
target_include_directories(viz SYSTEM PRIVATE ${VIZ_RUNTIME_INCLUDES})
# gcc vectorises no loop that clamps reals while they may trap.
target_compile_options(viz PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
# Many of its loops are written for the vectoriser, which gcc holds back below -O3.
target_compile_options(viz PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
# Jamming two turns of an outer loop together can leave the inner one scalar.
target_compile_options(viz PRIVATE $<$<C_COMPILER_ID:GNU>:--param=unroll-jam-max-unroll=0>)
# The numbers of a large file are read where they lie, so no loop may count on their alignment.
target_compile_options(viz PRIVATE $<$<C_COMPILER_ID:GNU>:--param=vect-max-peeling-for-alignment=0>)
target_link_libraries(viz PUBLIC ${VIZ_RUNTIME_LIBRARIES})

# `vizc info` starts this.
add_executable(vizc-info ${info_sources})
set_target_properties(vizc-info PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON
    RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec>)
target_link_libraries(vizc-info PRIVATE viz)

# `vizc view` starts this, so no program links the server.
if(VIZ_VIEWER)
    add_executable(vizc-view ${viewer_sources})
    set_target_properties(vizc-view PROPERTIES
        INSTALL_RPATH_USE_LINK_PATH ON
        RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec>)
    target_include_directories(vizc-view SYSTEM PRIVATE ${CIVETWEB_INCLUDE_DIR} ${CJSON_INCLUDE_DIR})
    target_link_libraries(vizc-view PRIVATE viz ${CIVETWEB_LIBRARY} ${CJSON_LIBRARY} ${CMAKE_DL_LIBS})
    add_dependencies(vizc-view viz_page)
endif()

if(VIZ_MPI)
    add_library(viz_mpi STATIC ${mpi_sources})
    set_target_properties(viz_mpi PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden
        ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
    target_include_directories(viz_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(viz_mpi PRIVATE MPI::MPI_C)
endif()

if(VIZ_CUDA)
    file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
    add_library(viz_cuda STATIC ${cuda_sources})
    set_target_properties(viz_cuda PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        CUDA_STANDARD 20
        CUDA_VISIBILITY_PRESET hidden
        ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
    target_include_directories(viz_cuda PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} include)
    # The directory's options are the C compiler's.
    set_target_properties(viz_cuda PROPERTIES COMPILE_OPTIONS "-fmad=false;-Xcompiler=-Wall,-Wno-unused-function")
    # objcopy cannot hide a "unique" symbol, so a static library would export those of CUB.
    target_compile_options(viz_cuda PRIVATE -Xcompiler=-fno-gnu-unique)
    if(VIZ_WERROR)
        target_compile_options(viz_cuda PRIVATE --Werror=all-warnings)
    endif()
endif()
