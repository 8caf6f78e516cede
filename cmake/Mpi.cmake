# The optional MPI, and the flags that link a program with it.
if(is_top_level AND NOT DEFINED VIZ_MPI)
    find_package(MPI QUIET COMPONENTS C)
endif()
option(VIZ_MPI "Support --mpi, which takes an MPI library such as Open MPI" ${MPI_C_FOUND})

set(VIZ_MPI_LIBRARIES "")
if(VIZ_MPI)
    find_package(MPI REQUIRED COMPONENTS C)
    separate_arguments(mpi_link_flags NATIVE_COMMAND "${MPI_C_LINK_FLAGS}")
    set(VIZ_MPI_LIBRARIES ${mpi_link_flags} ${MPI_C_LIBRARIES})
endif()
