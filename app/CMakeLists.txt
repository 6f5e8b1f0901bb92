find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tideline ${sources})
target_link_libraries(tideline PRIVATE tideline_ui CLI11::CLI11)
set_target_properties(tideline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
