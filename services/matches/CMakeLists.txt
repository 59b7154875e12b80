scoresheet_protos(proto_stored_match
  FILES scoresheet/storage/v1/match.proto scoresheet/storage/v1/dispute.proto DEPENDS proto_api)
scoresheet_library(. services_signing engine_script proto_stored_match absl::flat_hash_map PkgConfig::icu)
