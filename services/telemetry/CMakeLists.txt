scoresheet_library(. services_matches absl::int128)
