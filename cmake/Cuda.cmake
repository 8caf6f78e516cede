# The optional CUDA Toolkit, and the flags that link a program with its runtime.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER AND is_top_level)
    set(has_toolkit ON)
endif()
option(VIZ_CUDA "Support --target=cuda, which takes the CUDA Toolkit, 12.1 or later" ${has_toolkit})

set(VIZ_NVCC "")
set(VIZ_CUDA_LIBRARIES "")
if(VIZ_CUDA)
    # CUB is tuned for each of these. The driver adapts the last one's code to later GPUs.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs that the sorts and scans are compiled for")
    enable_language(CUDA)
    find_package(CUDAToolkit 12.1 REQUIRED)
    set(VIZ_NVCC ${CMAKE_CUDA_COMPILER})
    set(VIZ_CUDA_LIBRARIES -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -lstdc++ -ldl -lrt -lpthread)
endif()
