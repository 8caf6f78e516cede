# The installed tree. Its folders are fixed, and not GNUInstallDirs', because vizc finds them relative to itself.
include(CMakePackageConfigHelpers)

set(package_files ${PROJECT_BINARY_DIR}/package-files)
configure_file(cmake/VizConfig.cmake.in ${package_files}/VizConfig.cmake @ONLY)
write_basic_package_version_file(${package_files}/VizConfigVersion.cmake COMPATIBILITY SameMinorVersion)
list(JOIN VIZ_PROGRAM_LIBRARIES " " program_libraries)
configure_file(cmake/viz.pc.in ${package_files}/viz.pc @ONLY)

# Debian wants the page compressed, and man reads it so everywhere.
add_custom_command(
    OUTPUT ${package_files}/vizc.1.gz
    COMMAND ${CMAKE_COMMAND} -DVIZC=$<TARGET_FILE:vizc> -DVERSION=${PROJECT_VERSION}
        -DTEMPLATE=${PROJECT_SOURCE_DIR}/docs/vizc.1.in -DPAGE=${package_files}/vizc.1
        -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake
    DEPENDS vizc docs/vizc.1.in cmake/ManPage.cmake
    COMMENT "Writing the man page"
    VERBATIM)
add_custom_target(viz_man_page ALL DEPENDS ${package_files}/vizc.1.gz)

install(TARGETS vizc viz RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(TARGETS vizc-info RUNTIME DESTINATION libexec)
if(VIZ_VIEWER)
    install(TARGETS vizc-view RUNTIME DESTINATION libexec)
    install(DIRECTORY runtime/viewer/page/ DESTINATION share/viz-viewer)
endif()
if(VIZ_MPI)
    install(TARGETS viz_mpi ARCHIVE DESTINATION lib)
endif()
if(VIZ_CUDA)
    install(TARGETS viz_cuda ARCHIVE DESTINATION lib)
endif()
install(DIRECTORY runtime/include/viz DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY stdlib/ DESTINATION share/viz FILES_MATCHING PATTERN *.viz)
install(DIRECTORY python/vizc/_binding/ DESTINATION share/viz-python FILES_MATCHING
    PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples/ DESTINATION share/viz-examples FILES_MATCHING
    REGEX "\\.(viz|c|py|md)$" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY editors/ DESTINATION share/viz-editors)
install(FILES cmake/VizPrograms.cmake ${package_files}/VizConfig.cmake ${package_files}/VizConfigVersion.cmake
    DESTINATION lib/cmake/Viz)
install(FILES ${package_files}/viz.pc DESTINATION lib/pkgconfig)
install(FILES ${package_files}/vizc.1.gz DESTINATION share/man/man1)
install(DIRECTORY docs/ DESTINATION share/doc/vizc PATTERN *.in EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/vizc RENAME copyright)
