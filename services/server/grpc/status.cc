#include "services/server/grpc/status.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/core/status.h"
#include "google/protobuf/any.pb.h"
#include "google/protobuf/unknown_field_set.h"

namespace scoresheet::rpc {
namespace {

// Clients take 8 KB of trailers. The message travels percent-encoded, and twice in base64.
std::string CutToFitTrailers(std::string_view message) {
  const std::string cut = Truncate(message, 1500);
  const size_t escaped =
      std::ranges::count_if(cut, [](char c) { return c < ' ' || c > '~' || c == '%'; });
  return cut.size() + 2 * escaped <= 3500 ? cut : Truncate(message, 1150);
}

// A serialised google.rpc.Status, which is where gRPC's libraries look for details.
std::string RichStatus(v1::Error error) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddVarint(1, error.code());
  fields.AddLengthDelimited(2, error.message());
  if (error.message().size() > kShortMessageBytes) error.clear_message();
  google::protobuf::Any detail;
  detail.PackFrom(error);
  fields.AddLengthDelimited(3, detail.SerializeAsString());
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

}  // namespace

grpc::Status ToGrpcStatus(const absl::Status& status, grpc::ServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  v1::Error error = ToError(status);
  error.set_message(CutToFitTrailers(error.message()));
  context.AddTrailingMetadata("scoresheet-reason", v1::Reason_Name(error.reason()));
  context.AddTrailingMetadata("scoresheet-error-bin", error.SerializeAsString());
  return {static_cast<grpc::StatusCode>(status.code()), error.message(), RichStatus(error)};
}

}  // namespace scoresheet::rpc
