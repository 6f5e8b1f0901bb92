find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(test_support STATIC support/helpers.cpp support/registry.cpp support/tickets.cpp support/workbooks.cpp)
target_link_libraries(test_support PUBLIC tideline_core Qt6::Test)
target_compile_definitions(test_support PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")

set_target_properties(test_support PROPERTIES UNITY_BUILD ON)
target_compile_options(test_support PRIVATE $<$<CONFIG:Release>:-Og>)

# One program for each layer, since linking is slow, and one ctest entry for each *_test.cpp in it.
function(add_test_program layer)
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
    add_executable(${layer}_tests ${sources})
    use_moc(${layer}_tests)
    compile_by_folder(${layer}_tests precompiled_test.h)
    target_link_libraries(${layer}_tests PRIVATE test_support ${ARGN})
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${layer}/${name} COMMAND ${layer}_tests ${name})
        set_tests_properties(${layer}/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
    endforeach()
endfunction()

add_test_program(core ${CSV_LIBRARY} ZLIB::ZLIB ${ZSTD_LIBRARY})
# It takes longest, so it starts first.
set_property(TEST core/match_test PROPERTY COST 100)
if(TIDELINE_SANITIZE)
    # A fit is many times slower here. The plain build fits all the seeded tickets and exports.
    set(fits core/match_test core/verdict_test core/incident_fit_test)
    set_property(TEST ${fits} APPEND PROPERTY ENVIRONMENT TIDELINE_TICKETS=2 QTEST_FUNCTION_TIMEOUT=1200000)
    set_property(TEST ${fits} PROPERTY TIMEOUT 1800)
endif()
if(TIDELINE_WINDOW)
    add_test_program(ui tideline_ui Qt6::Charts)
    add_executable(scrub_bench bench/scrub_bench.cpp)
    target_link_libraries(scrub_bench PRIVATE tideline_ui)
    target_compile_options(scrub_bench PRIVATE $<$<CONFIG:Release>:-Og>)
    add_test_program(app ZLIB::ZLIB)
    add_dependencies(app_tests tideline)
    target_compile_definitions(app_tests PRIVATE TIDELINE_PROGRAM="$<TARGET_FILE:tideline>")
    if(NOT TIDELINE_SANITIZE)
        add_test(NAME install/install_test
            COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
    endif()
endif()

add_executable(make_log bench/make_log.cpp)
target_link_libraries(make_log PRIVATE tideline_core)

# Without libFuzzer the targets are still compiled, so that they are linted and cannot rot.
foreach(target fuzz_parsers fuzz_grammar)
    if(TIDELINE_SANITIZE MATCHES fuzzer)
        add_executable(${target} fuzz/${target}.cpp)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${target} OBJECT fuzz/${target}.cpp)
    endif()
    target_link_libraries(${target} PRIVATE tideline_core)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
endforeach()

# The installation's test builds and runs it. It is a target here so that it is linted.
add_library(released_names OBJECT EXCLUDE_FROM_ALL install/library/released_names.cpp)
target_link_libraries(released_names PRIVATE tideline_core)
