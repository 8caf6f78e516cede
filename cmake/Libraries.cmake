# The libraries that the runtime uses, and the flags that link a program with them.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(BZIP2_LIBRARY bz2 REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(LZMA_LIBRARY lzma REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
# libtiff is loaded when a run first needs it.
find_path(TIFF_INCLUDE_DIR tiffio.h REQUIRED)
set(format_libraries ${EXPAT_LIBRARY} ${DEFLATE_LIBRARY} ${ISAL_LIBRARY} ${LZ4_LIBRARY} ${LZMA_LIBRARY}
    ${BZIP2_LIBRARY} ${NIFTI_LIBRARY} ${ZLIB_LIBRARIES})
set(VIZ_RUNTIME_LIBRARIES OpenMP::OpenMP_C PNG::PNG ${TEEM_LIBRARY} ${format_libraries} m)
set(VIZ_RUNTIME_INCLUDES ${NIFTI_INCLUDE_DIR} ${TIFF_INCLUDE_DIR})

# Programs link the libraries that the runtime was built with. Every C compiler finds the system's, in whichever
# folders its own machine has them; but gcc does not find LLVM's OpenMP.
set(VIZ_PROGRAM_LIBRARIES "")
foreach(library ${OpenMP_C_LIBRARIES} ${TEEM_LIBRARY} ${PNG_LIBRARY} ${format_libraries})
    get_filename_component(folder ${library} DIRECTORY)
    get_filename_component(name ${library} NAME_WE)
    string(REGEX REPLACE "^lib" "" name ${name})
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES OR name STREQUAL "omp")
        list(APPEND VIZ_PROGRAM_LIBRARIES -L${folder} -Wl,-rpath,${folder})
    endif()
    list(APPEND VIZ_PROGRAM_LIBRARIES -l${name})
endforeach()
list(REMOVE_DUPLICATES VIZ_PROGRAM_LIBRARIES)
list(APPEND VIZ_PROGRAM_LIBRARIES -lm ${VIZ_SANITIZER_FLAGS})
