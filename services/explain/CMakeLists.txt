scoresheet_library(. services_telemetry)
