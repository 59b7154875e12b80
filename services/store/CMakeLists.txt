scoresheet_library(. proto_store_blocks services_base Threads::Threads absl::inlined_vector)
