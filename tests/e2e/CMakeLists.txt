# Each file is one test for ctest. Debian's own Python is the one that has its gRPC.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME e2e.${name} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(e2e.${name} PROPERTIES
    ENVIRONMENT SCORESHEET=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoresheet)
endforeach()
