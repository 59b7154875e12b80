#include "grpc/health/v1/health.pb.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"

template <>
struct scoresheet::CallOf<grpc::health::v1::HealthCheckRequest> {
  using Response = grpc::health::v1::HealthCheckResponse;
  static constexpr char kPath[] = "/grpc.health.v1.Health/Check";
};

namespace scoresheet::cli {
namespace {

// A server that is down is a finding here, since Docker reserves the exit status 2.
class HealthCommand final : public JsonCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Text("--server HOST:PORT", server_, "The service to ask");
    arguments.Switch("--tls", options_.tls, "Use TLS, trusting the system's roots");
    arguments.Path("--tls-ca FILE", options_.ca_file, "Use TLS, trusting this PEM file");
    arguments.Number("--timeout SECONDS", timeout_s_, 1, "How long to wait for the answer");
    DeclareJson(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    options_.timeout = std::chrono::seconds(timeout_s_.value_or(0));
    absl::StatusOr<Client> client = Client::Open(server_, options_);
    if (!client.ok()) return CouldNotRun(MessageOf(client.status()));

    const auto reply = client->Call(grpc::health::v1::HealthCheckRequest());
    const bool serving =
        reply.ok() && reply->status() == grpc::health::v1::HealthCheckResponse::SERVING;
    if (json()) {
      JsonLine().Add("serving", serving).Add("error", MessageOf(reply.status())).Print();
    } else if (reply.ok()) {
      Say("{} is {}.", server_, serving ? "serving" : "up, but not serving");
    } else {
      Say("No answer from {}: {}", server_, MessageOf(reply.status()));
    }
    return serving ? Exit::kOk : Exit::kFinding;
  }

 private:
  std::string server_ = kDefaultAddress;
  ClientOptions options_;
  std::optional<uint32_t> timeout_s_ = 3;
};

}  // namespace

void AddHealth(CommandLine& commands) {
  commands.Add("health", "Ask a server whether it is serving", "health --server 127.0.0.1:7420",
               std::make_unique<HealthCommand>());
}

}  // namespace scoresheet::cli
