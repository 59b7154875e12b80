scoresheet_protos(proto_case FILES scoresheet/storage/v1/case.proto DEPENDS proto_stored_match)
scoresheet_library(. services_access services_determinism services_log services_rules proto_case)
