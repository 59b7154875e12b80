#include "services/access/token.h"

#include "absl/time/clock.h"
#include "engine/core/status.h"
#include "services/base/roles.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/duration.h"
#include "tools/cli/failure.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

class TokenCommand final : public Command {
 public:
  void Declare(Arguments& arguments) override {
    std::vector<std::string> roles;
    roles.reserve(kTokenRoles.size());
    for (const Role role : kTokenRoles) roles.emplace_back(RoleName(role));
    arguments.Path("--key FILE", key_, "NAME.secret, or a private key in NAME.pem");
    arguments.Require("--key");
    arguments.Choice("--role R", role_, roles, "What its holder may do");
    arguments.Require("--role");
    arguments.Text("--subject S", claims_.caller.subject, "Who holds it");
    arguments.Text("--match M", claims_.caller.match, "The only match that it is good for");
    arguments.Texts("--game G", claims_.caller.games, "The only games that it is good for, or '*'");
    arguments.Switch("--read-only", claims_.caller.read_only, "Its holder may change nothing");
    arguments.Number("--seat S", claims_.caller.seat, 0, "A player's seat, from 0");
    arguments.Text("--challenge ID", claims_.caller.challenge,
                   "The challenge that a player uploads to, in place of a match");
    arguments.Text("--audience AUD", audience_, "For a server with --token-audience");
    arguments.Text("--ttl TIME", lifetime_, "How long it lasts, in s, m, h or d");
    arguments.Number("--rate N", claims_.rate, 1, "Calls a second, in place of its role's limit");
  }

  absl::StatusOr<Exit> Run() override {
    const absl::StatusOr<std::string> token = Sign();
    if (!token.ok()) return CouldNotRun(MessageOf(token.status()));
    Say("{}", *token);
    return Exit::kOk;
  }

 private:
  absl::StatusOr<std::string> Sign() {
    ASSIGN_OR_RETURN(const absl::Duration lifetime, ParseDurationOption("--ttl", lifetime_));
    ASSIGN_OR_RETURN(const TokenKey key, TokenKey::Read(key_));
    claims_.caller.role = *ParseRole(role_);
    claims_.caller.expires_ms = absl::ToUnixMillis(absl::Now() + lifetime);
    return SignToken(claims_, key, audience_);
  }

  std::string key_;
  std::string role_;
  std::string audience_ = kDefaultAudience;
  std::string lifetime_ = "1h";
  Claims claims_;
};

}  // namespace

void AddToken(CommandLine& commands) {
  commands.Add("token", "Sign a token, with no server",
               "token --key keys/2026.secret --role player --match m1 --seat 0",
               std::make_unique<TokenCommand>());
}

}  // namespace scoresheet::cli
