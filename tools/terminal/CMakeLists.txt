scoresheet_library(. engine_core)
