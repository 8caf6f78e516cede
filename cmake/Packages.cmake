# What `cpack` makes of the installed tree.
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME vizc)
set(CPACK_PACKAGE_VENDOR "The vizc authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "vizc compiles programs in Viz, a superset of Diderot, to executables and
to libraries for C and Python, which use every SIMD lane and core of a CPU.")
set(CPACK_PACKAGE_FILE_NAME vizc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# `git archive` makes the sources' tarball. CPack's would hold the build folders.
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# vizc compiles and links on the user's machine. Either compiler brings GNU's OpenMP, and libmvec is whole from 2.35.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang | gcc, binutils, libc6-dev (>= 2.35), libteem-dev, libpng-dev")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libexpat1-dev, libdeflate-dev, libisal-dev, liblz4-dev, liblzma-dev")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libbz2-dev")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", zlib1g-dev, libnifti2-dev")
if("omp" IN_LIST OpenMP_C_LIB_NAMES)
    string(REGEX MATCH "^[0-9]+" llvm_version ${CMAKE_C_COMPILER_VERSION})
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp-${llvm_version}-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libtiff6")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-numpy, cmake (>= 3.20)")
include(CPack)
