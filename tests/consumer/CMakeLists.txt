# A user's project, which scripts/check-packages builds. EXAMPLES is a copy of examples/. With VIZ_URL it fetches Viz.
cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES C)

if(VIZ_URL)
    include(FetchContent)
    FetchContent_Declare(Viz GIT_REPOSITORY ${VIZ_URL} GIT_TAG ${VIZ_TAG})
    FetchContent_MakeAvailable(Viz)
else()
    find_package(Viz 0.1 REQUIRED)
endif()

viz_add_executable(render ${EXAMPLES}/volume-render.viz)
viz_add_library(glow SHARED ${EXAMPLES}/embedding/glow.viz)
add_executable(waves ${EXAMPLES}/embedding/waves.c)
target_link_libraries(waves PRIVATE glow m)
