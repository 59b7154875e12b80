# The pages are bundled by esbuild, and the assembler embeds the bundle in the program.

set(modules ${SCORESHEET_NODE_MODULES})
set(types ${SCORESHEET_GENERATED}/ts)
set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(font @fontsource-variable/inter/files/inter-latin-wght-normal.woff2)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/scoresheet/*/v1/*.proto
  ${PROJECT_SOURCE_DIR}/proto/scoresheet/v1/*.proto)
add_custom_command(OUTPUT types.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${types}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${types}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --plugin=${modules}/.bin/protoc-gen-es
    --es_out=target=js+dts,import_extension=js:${types} ${protos}
  COMMAND ${CMAKE_COMMAND} -E touch types.stamp
  DEPENDS npm_packages ${PROJECT_SOURCE_DIR}/package-lock.json ${protos}
  COMMENT "Generating the API's TypeScript")
add_custom_target(services_server_console_types DEPENDS types.stamp)
add_dependencies(generated_sources services_server_console_types)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${web}/*)
add_custom_command(OUTPUT ${bundle}/main.js ${bundle}/main.css
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${modules} ${modules}/.bin/esbuild ${web}/main.tsx
    --bundle --minify --format=esm --target=es2022 --alias:@proto=${types}/scoresheet
    --external:./inter.woff2 --legal-comments=eof --log-level=warning --outdir=${bundle}
  DEPENDS types.stamp ${pages}
  COMMENT "Bundling the console")

scoresheet_library(.)
add_dependencies(services_server_console services_server_console_types)
# Assembled by itself, so that a change to the pages compiles no C++.
configure_file(embed.s.in embed.s @ONLY)
add_library(services_server_console_files OBJECT ${CMAKE_CURRENT_BINARY_DIR}/embed.s)
add_dependencies(services_server_console_files services_server_console_types)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embed.s PROPERTIES
  OBJECT_DEPENDS "${bundle}/main.js;${bundle}/main.css;${web}/index.html;${web}/sandbox.html;${web}/icon.svg")
target_link_libraries(services_server_console PRIVATE services_server_console_files)
