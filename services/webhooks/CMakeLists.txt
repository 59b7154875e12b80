scoresheet_library(. services_matches absl::random_random CURL::libcurl)
