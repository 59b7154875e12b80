scoresheet_protos(proto_case FILES scoresheet/storage/v1/case.proto
  DEPENDS proto_api proto_stored_match)
scoresheet_library(. services_audit services_people services_rules services_signing proto_case)
