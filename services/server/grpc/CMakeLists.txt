scoresheet_library(. services_server proto_health gRPC::grpc++)
