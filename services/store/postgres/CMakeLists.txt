scoresheet_library(. services_store absl::flat_hash_map PostgreSQL::PostgreSQL)
