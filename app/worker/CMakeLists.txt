add_executable(tideline-worker main.cpp)
target_link_libraries(tideline-worker PRIVATE tideline_core)
set_target_properties(tideline-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# `tideline run --spark` looks for the driver beside itself, and then where it is installed.
foreach(script tideline_files.py tideline_shards.py tideline_spark.py)
    configure_file(${PROJECT_SOURCE_DIR}/resources/spark/${script} ${PROJECT_BINARY_DIR}/spark/${script} COPYONLY)
endforeach()
