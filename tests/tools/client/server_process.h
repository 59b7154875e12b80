// The built program, serving on a port of its own, so that a test can kill it as a crash would.

#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/support/testing.h"
#include "tools/client/client.h"

namespace scoresheet::test {

class ServerProcess {
 public:
  ServerProcess() { Start(); }
  ~ServerProcess() { Kill(); }

  Client Connect() const { return Client(address_); }

  // On the port that it had before, if it has run before.
  void Start() {
    const std::string log = folder_.path() / "log";
    const std::string data = folder_.path() / "data";
    const char* const arguments[] = {SCORESHEET_PROGRAM, "serve",    "--data",
                                     data.c_str(),       "--listen", address_.c_str(),
                                     "--http",           "off",      nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const int failed = posix_spawn(&pid_, arguments[0], &actions, nullptr,
                                   const_cast<char* const*>(arguments), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failed != 0) throw std::runtime_error("cannot run " SCORESHEET_PROGRAM);
    AwaitAddress(log);
  }

  void Kill() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), nullptr, 0);
  }

 private:
  void AwaitAddress(const std::string& log) {
    constexpr std::string_view kSign = "listening on ";
    while (waitpid(pid_, nullptr, WNOHANG) == 0) {
      const std::string text = ReadFile(log);
      if (const size_t sign = text.find(kSign); sign != std::string::npos && text.ends_with('\n')) {
        const size_t start = sign + kSign.size();
        address_ = text.substr(start, text.find_first_of(", ", start) - start);
        return;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    pid_ = 0;
    throw std::runtime_error("the server did not start: " + ReadFile(log));
  }

  ScratchDir folder_;
  std::string address_ = "127.0.0.1:0";
  pid_t pid_ = 0;
};

}  // namespace scoresheet::test
