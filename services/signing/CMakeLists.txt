scoresheet_library(. services_base services_store spdlog::spdlog)
