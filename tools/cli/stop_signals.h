#pragma once

#include <csignal>

namespace scoresheet::cli {

// Turns SIGINT and SIGTERM into something to wait for. Make it before any thread starts, so that
// every thread leaves them to Wait.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);  // Losing the log's reader is no reason to stop.
  }

  void Wait() const {
    int received = 0;
    sigwait(&signals_, &received);
  }

 private:
  sigset_t signals_{};
};

}  // namespace scoresheet::cli
