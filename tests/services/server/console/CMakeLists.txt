# Each file is one test for ctest, with a server and a browser of its own.
find_program(NODE node REQUIRED)
file(GLOB files CONFIGURE_DEPENDS *.test.js)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME console.${name} COMMAND ${NODE} ${file})
  set_tests_properties(console.${name} PROPERTIES
    ENVIRONMENT SCORESHEET=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoresheet)
endforeach()
