find_library(CMOCKA_LIBRARY cmocka REQUIRED)
# The system's Python comes first, since it is the one that sees python3-numpy and python3-pytest.
find_program(VIZ_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has numpy and pytest")

add_subdirectory(frontend)

# Each runtime/test_*.c is a cmocka program.
file(GLOB runtime_tests CONFIGURE_DEPENDS runtime/test_*.c)
foreach(source ${runtime_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE viz ${CMOCKA_LIBRARY})
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# scripts/fuzz-runtime links these. Here they are only kept compiling.
add_library(fuzz_runtime OBJECT fuzz/data_files.c fuzz/command_line.c)
target_link_libraries(fuzz_runtime PRIVATE viz)

# The same for scripts/fuzz-compiler.
add_library(fuzz_compiler OBJECT fuzz/compiler.c)
target_link_libraries(fuzz_compiler PRIVATE vizc_codegen)

# Each test_*.py compiles and runs Viz programs.
file(GLOB program_tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${program_tests})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${name} COMMAND ${VIZ_PYTHON} -B -m pytest -q ${source} --vizc=$<TARGET_FILE:vizc>)
endforeach()

# A sample of some runs again on the mock device.
file(STRINGS device-suites.txt device_suites)
foreach(name ${device_suites})
    add_test(NAME ${name}_on_device COMMAND ${VIZ_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py
        --vizc=$<TARGET_FILE:vizc> --device-target=mock-device --sample)
endforeach()
