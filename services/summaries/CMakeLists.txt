scoresheet_library(. services_telemetry absl::time spdlog::spdlog)
