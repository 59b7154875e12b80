scoresheet_library(core proto_model absl::status absl::statusor absl::strings fmt::fmt
  nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::xxhash)
scoresheet_library(script engine_core absl::flat_hash_set PkgConfig::lua)
add_subdirectory(games)
