# A studio's own game, built against an installed Scoresheet.
cmake_minimum_required(VERSION 3.25)
project(Pig)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Scoresheet 0.1 REQUIRED)

add_library(pig_messages STATIC pig.proto)
protobuf_generate(TARGET pig_messages)
target_include_directories(pig_messages PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(pig_messages PUBLIC protobuf::libprotobuf)

add_library(pig_rules STATIC pig.cc)
target_link_libraries(pig_rules PUBLIC pig_messages Scoresheet::engine)

add_executable(pig-server server.cc)
target_link_libraries(pig-server PRIVATE pig_rules Scoresheet::server)

add_executable(pig-client client.cc)
target_link_libraries(pig-client PRIVATE pig_messages Scoresheet::client)

enable_testing()
add_executable(pig-conformance conformance.cc)
target_link_libraries(pig-conformance PRIVATE pig_rules)
add_test(NAME conformance COMMAND pig-conformance)
