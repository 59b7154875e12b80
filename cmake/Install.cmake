# `cmake --install`: the component `program`, and the component `sdk`, which is the libraries, the
# public headers, the protos and the CMake package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The three targets that users link. The rest are installed because these need them.
function(scoresheet_public_target name)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${ARGN})
  target_compile_features(${name} INTERFACE cxx_std_20)
endfunction()
scoresheet_public_target(client tools_client tools_client_offline)
scoresheet_public_target(engine engine_core engine_games engine_script)
scoresheet_public_target(server tools_cli_library)

# Adds to `installed` a target of ours and all of ours that it links.
function(_scoresheet_collect target)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" target "${target}")
  if(NOT TARGET "${target}" OR target MATCHES "::" OR target IN_LIST installed)
    return()
  endif()
  list(APPEND installed ${target})
  get_target_property(dependencies ${target} INTERFACE_LINK_LIBRARIES)
  foreach(dependency IN LISTS dependencies)
    _scoresheet_collect("${dependency}")
  endforeach()
  set(installed ${installed} PARENT_SCOPE)
endfunction()
foreach(target client engine server)
  _scoresheet_collect(${target})
endforeach()

set(include_dir ${CMAKE_INSTALL_INCLUDEDIR}/scoresheet)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Scoresheet)
set(proto_dir ${CMAKE_INSTALL_DATADIR}/scoresheet/proto)

# Wasmtime and what runs with it. Each component has a copy, so that neither needs the other.
function(_scoresheet_install_wasm_runtime component folder)
  install(TARGETS engine_script_wasm_compiler DESTINATION ${folder} COMPONENT ${component})
  install(FILES ${SCORESHEET_WASM_RUNTIME}/libwasmtime.so ${SCORESHEET_WASM_RUNTIME}/quickjs.cwasm
    DESTINATION ${folder} COMPONENT ${component})
  file(GLOB licence ${SCORESHEET_WASMTIME}/*.dist-info/licenses/LICENSE)
  install(FILES ${licence} DESTINATION ${folder} RENAME LICENSE.wasmtime COMPONENT ${component})
  install(FILES ${SCORESHEET_NODE_MODULES}/quickjs-wasi/LICENSE
    DESTINATION ${folder} RENAME LICENSE.quickjs COMPONENT ${component})
endfunction()
set(library_dir ${CMAKE_INSTALL_LIBDIR}/scoresheet)
_scoresheet_install_wasm_runtime(program ${CMAKE_INSTALL_LIBEXECDIR}/scoresheet)
_scoresheet_install_wasm_runtime(sdk ${library_dir})

set_target_properties(tools_cli PROPERTIES
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBEXECDIR}/scoresheet)
install(TARGETS tools_cli COMPONENT program)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/scoresheet COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/scoresheet COMPONENT program)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sdk)
install(TARGETS ${installed} EXPORT Scoresheet
  ARCHIVE DESTINATION ${library_dir}
  INCLUDES DESTINATION ${include_dir})

# The public API: the headers that the docs and the examples name, and those that they include.
function(_scoresheet_install_headers folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.h")
  install(FILES ${ARGN} DESTINATION ${include_dir}/${folder})
endfunction()
_scoresheet_install_headers(engine/core
  bytes conformance context effect endings event fold hash json limits match_clock message mutex
  profile random registry ruleset status swaps tally terms viewer)
_scoresheet_install_headers(engine/games builtin)
_scoresheet_install_headers(tools/cli program)
_scoresheet_install_headers(tools/client
  append_pipe client events follow importer retry send_queue writer)
_scoresheet_install_headers(tools/client/offline match_file)
install(DIRECTORY ${SCORESHEET_GENERATED}/scoresheet DESTINATION ${include_dir})
install(DIRECTORY proto/scoresheet DESTINATION ${proto_dir})

configure_package_config_file(cmake/ScoresheetConfig.cmake.in ScoresheetConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS proto_dir library_dir)
write_basic_package_version_file(ScoresheetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Scoresheet NAMESPACE Scoresheet:: FILE ScoresheetTargets.cmake
  DESTINATION ${package_dir})
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/ScoresheetConfig.cmake
  ${PROJECT_BINARY_DIR}/ScoresheetConfigVersion.cmake DESTINATION ${package_dir})

# All that an install needs built, which leaves out the tests.
add_custom_target(installable)
add_dependencies(installable tools_cli tools_client_offline)

# The notices of what the console bundles. docs/reference/console.md lists it.
foreach(notice IN ITEMS preact/LICENSE chart.js/LICENSE.md @kurkle/color/LICENSE
    @fontsource-variable/inter/LICENSE @bufbuild/protobuf/dist/esm/wire/varint.js)
  string(REGEX MATCH "^(@[^/]+/)?[^/]+" package ${notice})
  install(FILES ${PROJECT_SOURCE_DIR}/node_modules/${notice}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/scoresheet/notices/${package} COMPONENT program)
endforeach()
