// The C++ client's part in tests/e2e/test_clients.py, which describes it. Its token is fixed, so it
// does as docs/reference/cpp-client.md says: it makes a new client, and resumes.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/core/status.h"
#include "nlohmann/json.hpp"
#include "tools/client/follow.h"
#include "tools/client/writer.h"

namespace scoresheet {
namespace {

void Say(const std::string& line) {
  std::cout << line + "\n" << std::flush;  // In one piece, since two threads speak.
}

bool HasExpired(const absl::Status& status) { return ReasonOf(status) == v1::REASON_TOKEN_EXPIRED; }

class Player {
 public:
  Player(const char* address, const char* token_file)
      : address_(address), token_file_(token_file) {}

  absl::Status Watch() const {
    v1::StreamMatchRequest request;
    request.set_match("m");
    request.set_views(true);
    const Take<v1::StreamMatchResponse> take = [&](v1::StreamMatchResponse&& page) {
      for (const v1::Event& event : page.events()) {
        const int total =
            nlohmann::json::parse(event.view().json(), nullptr, false).value("total", -1);
        Say(absl::StrCat("saw ", event.sequence(), " ", total));
      }
      request.set_cursor(page.cursor());
      return absl::OkStatus();
    };
    for (;;) {
      ASSIGN_OR_RETURN(Client client, Connect());
      if (absl::Status ended = Follow(client, request, take); !HasExpired(ended)) return ended;
    }
  }

  absl::Status Play() {
    for (;;) {
      if (absl::Status ended = PlayWithOneToken(); !HasExpired(ended)) return ended;
    }
  }

 private:
  absl::StatusOr<Client> Connect() const {
    Say("token");
    ClientOptions options;
    std::ifstream(token_file_) >> options.token;
    return Client::Open(address_, options);
  }

  absl::Status PlayWithOneToken() {
    ASSIGN_OR_RETURN(const Client client, Connect());
    Writer writer(client);
    v1::GetStateResponse state;
    ASSIGN_OR_RETURN(MatchWriter match, writer.Resume("m", &state));
    if (!unanswered_.empty() && state.next_numbers(0) > stored_ + 1) Stored(state.events());
    while (!unanswered_.empty() || std::getline(std::cin, unanswered_)) {
      const auto receipt = match.Append(Act(0, unanswered_));
      if (HasExpired(receipt.status())) return receipt.status();
      if (receipt.ok()) {
        Stored(receipt->events());
        continue;
      }
      const std::string& reason = v1::Reason_Name(ReasonOf(receipt.status()));
      Say(absl::StrCat("refused ", absl::StripPrefix(reason, "REASON_")));
      unanswered_.clear();
    }
    return absl::OkStatus();
  }

  void Stored(uint32_t sequence) {
    Say(absl::StrCat("stored ", sequence));
    unanswered_.clear();
    ++stored_;
  }

  std::string address_;
  std::string token_file_;
  std::string unanswered_;
  uint32_t stored_ = 0;
};

}  // namespace
}  // namespace scoresheet

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  scoresheet::Player player(argv[1], argv[2]);
  absl::Status watched;
  std::thread watcher([&] { watched = player.Watch(); });
  absl::Status status = player.Play();
  watcher.join();
  status.Update(watched);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
