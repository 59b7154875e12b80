scoresheet_protos(proto_stored_match FILES scoresheet/storage/v1/match.proto DEPENDS proto_model)
scoresheet_library(. services_base services_people services_signing services_store proto_api proto_stored_match
  absl::flat_hash_map spdlog::spdlog)
