add_executable(frontend_check check.c)
target_link_libraries(frontend_check PRIVATE vizc_frontend)

foreach(script cases limits mutations)
    add_test(
        NAME frontend_${script}
        COMMAND ${VIZ_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py $<TARGET_FILE:frontend_check>)
endforeach()
