scoresheet_library(. engine_script services_people proto_api)
