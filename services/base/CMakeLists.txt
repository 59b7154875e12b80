scoresheet_library(. engine_core proto_api Threads::Threads PkgConfig::prometheus spdlog::spdlog
  double-conversion::double-conversion)
