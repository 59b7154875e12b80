scoresheet_library(. engine_core proto_api services_base)
