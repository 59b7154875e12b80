#pragma once

#include <condition_variable>
#include <stop_token>
#include <unordered_map>

#include "engine/core/mutex.h"
#include "services/base/periodic_task.h"

struct MHD_Connection;

namespace scoresheet::http {

// The connections that wait for the API. One that is suspended costs no thread and no polling.
class SuspendedConnections {
 public:
  SuspendedConnections();
  ~SuspendedConnections();

  // From the connection's own callback. `stop` is requested when the client leaves. False once it
  // is closed.
  bool Suspend(MHD_Connection* connection, std::stop_source stop);

  // From any thread. The connection's callback then runs again.
  void Resume(MHD_Connection* connection);

  // Cancels the calls, and returns when every connection has been resumed.
  void Close();

 private:
  struct Suspended {
    int socket;
    std::stop_source stop;
  };

  void CancelCalls(bool only_abandoned);

  Mutex mutex_;
  std::condition_variable resumed_;
  std::unordered_map<MHD_Connection*, Suspended> suspended_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  PeriodicTask sweeper_;
};

}  // namespace scoresheet::http
