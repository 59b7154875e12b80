scoresheet_library(. services_matches engine_script absl::btree absl::time)
