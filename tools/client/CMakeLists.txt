scoresheet_library(. engine_core proto_api gRPC::grpc++ Threads::Threads)
