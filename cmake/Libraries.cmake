# The libraries that the runtime uses, and the flags that link a program with them.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
set(VIZ_RUNTIME_LIBRARIES OpenMP::OpenMP_C PNG::PNG ${TEEM_LIBRARY} m)

# Programs link the libraries that the runtime was built with. Every C compiler finds the system's, in whichever
# folders its own machine has them; but gcc does not find LLVM's OpenMP.
set(VIZ_PROGRAM_LIBRARIES "")
foreach(library ${OpenMP_C_LIBRARIES} ${TEEM_LIBRARY} ${PNG_LIBRARY})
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
