# The engine needs only the model. The API is every other file beside it.
set(model document error event match ruleset)
list(TRANSFORM model REPLACE ".+" "scoresheet/v1/\\0.proto")
file(GLOB api CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scoresheet/v1/*.proto)
list(REMOVE_ITEM api ${model})
scoresheet_protos(proto_model FILES ${model})
scoresheet_protos(proto_api FILES ${api} DEPENDS proto_model
  COLD "access|admin|attempt|audit|challenge|dispute|library|rules|stats|tombstone")
scoresheet_calls()
scoresheet_protos(proto_store_blocks FILES scoresheet/storage/v1/block.proto)
scoresheet_protos(proto_health ROOT ${GRPC_PROTO_ROOT} COLD ".*"
  FILES grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)
