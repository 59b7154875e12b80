#pragma once

#include <condition_variable>
#include <unordered_map>

#include "engine/core/mutex.h"
#include "services/base/periodic_task.h"
#include "services/base/stream.h"

struct MHD_Connection;

namespace scoresheet::http {

// The connections that wait for the API. One that is suspended costs no thread and no polling.
class SuspendedConnections {
 public:
  SuspendedConnections();
  ~SuspendedConnections();

  // From the connection's own callback. `stream`, if any, is cancelled when the client leaves.
  // False once it is closed.
  bool Suspend(MHD_Connection* connection, AnyStream stream);

  // From any thread. The connection's callback then runs again.
  void Resume(MHD_Connection* connection);

  // Cancels the streams, and returns when every connection has been resumed.
  void Close();

 private:
  struct Suspended {
    int socket;
    AnyStream stream;
  };

  void CancelStreams(bool only_abandoned);

  Mutex mutex_;
  std::condition_variable resumed_;
  std::unordered_map<MHD_Connection*, Suspended> suspended_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  PeriodicTask sweeper_;
};

}  // namespace scoresheet::http
