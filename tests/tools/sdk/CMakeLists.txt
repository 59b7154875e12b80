find_program(NODE node REQUIRED)
foreach(name client example)
  add_test(NAME sdk.${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_tests_properties(sdk.${name} PROPERTIES
    ENVIRONMENT SCORESHEET=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoresheet)
endforeach()
