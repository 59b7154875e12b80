# Writes scoresheet/v1/calls.h, which gives each request's path and response type. With it, one
# template makes any call, and no stubs are generated: they would take longer to compile than the
# server does.
function(scoresheet_calls)
  file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/scoresheet/v1/*_service.proto)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})
  foreach(proto IN LISTS protos)
    get_filename_component(stem ${proto} NAME_WE)
    string(APPEND includes "#include \"scoresheet/v1/${stem}.pb.h\"\n")
    file(STRINGS ${proto} lines REGEX "^ *(service|rpc) ")
    string(REGEX MATCHALL "(service|rpc) [A-Za-z]+" declarations "${lines}")
    foreach(declaration IN LISTS declarations)
      string(REGEX REPLACE "^[a-z]+ " "" name ${declaration})
      if(declaration MATCHES "^service")
        set(service ${name})
        continue()
      endif()
      string(APPEND calls "template <>\nstruct CallOf<v1::${name}Request> {\n"
        "  using Response = v1::${name}Response;\n"
        "  static constexpr char kPath[] = \"/scoresheet.v1.${service}/${name}\";\n};\n")
    endforeach()
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/calls.h.in ${SCORESHEET_GENERATED}/scoresheet/v1/calls.h)
endfunction()
