scoresheet_library(. services_api proto_health gRPC::grpc++ gRPC::grpc++_reflection)
