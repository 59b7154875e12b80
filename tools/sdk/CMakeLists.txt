# What a game installs, in build/packages. Each package is put together in a folder of its own here.

set(packages ${PROJECT_BINARY_DIR}/packages)
set(types ${SCORESHEET_GENERATED}/ts/scoresheet)
set(run ${CMAKE_COMMAND} -E)
file(MAKE_DIRECTORY ${packages})
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/scoresheet/*/v1/*.proto
  ${PROJECT_SOURCE_DIR}/proto/scoresheet/v1/*.proto)

set(tarball ${packages}/scoresheet-${PROJECT_VERSION}.tgz)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS typescript/src/*)
configure_file(typescript/package.json npm/package.json @ONLY)
file(CONFIGURE OUTPUT tsconfig.json @ONLY CONTENT [[{
  "extends": "@CMAKE_CURRENT_SOURCE_DIR@/typescript/tsconfig.json",
  "compilerOptions": {
    "paths": { "#proto/*": ["@types@/*.d.ts"] },
    "noEmit": false, "declaration": true, "outDir": "npm/dist"
  }
}]])
add_custom_command(OUTPUT ${tarball}
  COMMAND ${run} rm -rf npm/dist
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/tsc -p .
  COMMAND ${run} copy_directory ${types} npm/dist/proto
  COMMAND ${run} rm -rf npm/dist/proto/storage
  COMMAND ${NPM} pack ./npm --loglevel=error --pack-destination ${packages}
  DEPENDS ${sources} ${protos} typescript/tsconfig.json ${CMAKE_CURRENT_BINARY_DIR}/npm/package.json
  COMMENT "Packing the npm package")

set(wheel ${packages}/scoresheet-${PROJECT_VERSION}-py3-none-any.whl)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS python/*.py python/*.sed python/*.sh)
configure_file(python/pyproject.toml wheel/pyproject.toml @ONLY)
add_custom_command(OUTPUT ${wheel}
  COMMAND ${run} rm -rf wheel/build
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/assemble.sh wheel
  COMMAND /usr/bin/python3 -B -m pip wheel ./wheel --quiet --no-index --no-deps
    --no-build-isolation --no-cache-dir --wheel-dir ${packages}
  DEPENDS ${sources} ${protos} ${CMAKE_CURRENT_BINARY_DIR}/wheel/pyproject.toml
  COMMENT "Building the Python wheel")

add_custom_target(sdk_packages ALL
  COMMAND ${run} copy_if_different ${CMAKE_CURRENT_SOURCE_DIR}/lua/scoresheet.lua ${packages}
  DEPENDS ${tarball} ${wheel})
add_dependencies(sdk_packages services_server_console_types)
