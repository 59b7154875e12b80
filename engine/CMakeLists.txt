scoresheet_library(core proto_model absl::status absl::statusor absl::strings fmt::fmt
  nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::xxhash)
add_subdirectory(script)
add_subdirectory(games)
