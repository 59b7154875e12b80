#pragma once

#include "engine/core/status.h"
#include "tools/cli/command_line.h"
#include "tools/client/retry.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

// How long a command that writes waits for a server that is down.
class PatienceOption {
 public:
  void Declare(Arguments& arguments) {
    arguments.Number("--patience SECONDS", seconds_, 0, "How long to wait out a server's restart");
  }

  RetryOptions Get() const {
    const uint32_t seconds = seconds_.value_or(0);
    return {.patience = std::chrono::seconds(seconds),
            .on_outage = [seconds](const absl::Status& failure) {
              Remark("Interrupted ({}). Trying again for up to {} s.", MessageOf(failure), seconds);
            }};
  }

 private:
  std::optional<uint32_t> seconds_ = 15;
};

}  // namespace scoresheet::cli
