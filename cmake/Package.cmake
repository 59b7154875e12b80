# Two Debian packages: scoresheet and libscoresheet-dev. `tools/run package` makes them, and gives
# the second its dependencies from the list that this build itself installs.

set(debian ${PROJECT_SOURCE_DIR}/tools/package/debian)
install(FILES ${debian}/scoresheet.service DESTINATION lib/systemd/system
  COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${debian}/default DESTINATION /etc/default RENAME scoresheet
  COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${debian}/copyright DESTINATION share/doc/scoresheet
  COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${debian}/copyright DESTINATION share/doc/libscoresheet-dev COMPONENT sdk)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Scoresheet project <root@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Official record of turn-based matches")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME scoresheet)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, its web console and the command line.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "adduser, ca-certificates")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA
  ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm)

set(CPACK_DEBIAN_SDK_PACKAGE_NAME libscoresheet-dev)
set(CPACK_DEBIAN_SDK_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_SDK_DESCRIPTION "The C++ libraries, their CMake package and the protos.")

set(CPACK_COMPONENTS_ALL program service sdk)
include(CPack)
cpack_add_component(program GROUP server)
cpack_add_component(service GROUP server)
cpack_add_component(sdk)
cpack_add_component_group(server)
