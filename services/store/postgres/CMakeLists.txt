scoresheet_library(. services_store absl::flat_hash_map absl::flat_hash_set PostgreSQL::PostgreSQL)
