cmake_minimum_required(VERSION 3.25)
# CXX comes last, since the last language's compiler decides how precompiled headers are named.
project(Scoresheet VERSION 0.2.0 LANGUAGES C ASM CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Development.cmake)
include(cmake/Wasmtime.cmake)
include(cmake/Targets.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Calls.cmake)

# Each layer may use only those before it.
set(SCORESHEET_LAYERS proto engine services tools tests)
enable_testing()
foreach(layer IN LISTS SCORESHEET_LAYERS)
  add_subdirectory(${layer})
endforeach()
add_subdirectory(examples)

# These spend their time in the layers below them, and -O1 compiles faster.
foreach(target services_admin services_audit services_rules services_signing tools_cli_library)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

include(cmake/Install.cmake)
include(cmake/Package.cmake)
