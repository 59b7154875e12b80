scoresheet_library(. engine_core services_base)
