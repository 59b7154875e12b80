scoresheet_library(. engine_core proto_store_blocks services_base Threads::Threads absl::inlined_vector)
