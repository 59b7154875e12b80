scoresheet_library(. engine_script services_store proto_api)
