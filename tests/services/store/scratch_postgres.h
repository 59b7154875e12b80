#pragma once

#include <chrono>
#include <cstdio>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>

#include "services/store/postgres/connection.h"
#include "tests/support/testing.h"

namespace scoresheet::test {

// One real PostgreSQL for the whole test program, started when it is first asked for.
class ScratchPostgres {
 public:
  // The URL of a database, which is empty the first time that `name` is given.
  static std::string Database(const std::string& name) {
    static ScratchPostgres server;
    if (server.names_.insert(name).second) {
      const auto admin = Must(postgres::Connection::Open(server.Url("postgres")));
      EXPECT_OK(admin->Execute(fmt::format(R"(CREATE DATABASE "{}")", name)));
    }
    return server.Url(name);
  }

 private:
  ScratchPostgres() {
    const auto script = SourcePath("tests/support/postgres.sh");
    // NOLINTNEXTLINE(bugprone-command-processor): both paths are the test's own.
    script_ = popen(fmt::format("'{}' '{}'", script.string(), dir_.path().string()).c_str(), "we");
    for (int waits = 0; !std::filesystem::exists(dir_.path() / "ready"); ++waits) {
      if (waits == 6000) throw std::runtime_error("PostgreSQL did not start");
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  ~ScratchPostgres() { pclose(script_); }

  std::string Url(const std::string& name) const {
    return fmt::format("postgres://scoresheet@/{}?host={}", name, dir_.path().string());
  }

  ScratchDir dir_;
  FILE* script_ = nullptr;
  std::set<std::string> names_;
};

}  // namespace scoresheet::test
