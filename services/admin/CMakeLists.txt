scoresheet_library(. services_log services_telemetry)
