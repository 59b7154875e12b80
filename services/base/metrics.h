// The process's Prometheus metrics. docs/reference/server.md lists them.
//
// Looking one up takes a lock, so keep the reference, which is good for ever. The same name and
// labels give the same metric. No label may hold a user's text: the metrics are not secret, and
// each value costs memory for good.

#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/labels.h>

#include <chrono>
#include <string>
#include <vector>

namespace scoresheet::metrics {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;
using prometheus::Labels;

// Each name gets "scoresheet_" before it.
Counter& CounterOf(const std::string& name, const std::string& help, const Labels& labels = {});
Gauge& GaugeOf(const std::string& name, const std::string& help, const Labels& labels = {});
Histogram& HistogramOf(const std::string& name, const std::string& help,
                       const std::vector<double>& bounds, const Labels& labels = {});

// From 100 microseconds to 10 seconds.
std::vector<double> BoundsInSeconds();

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// All of them, in Prometheus's text format. It never waits for the store.
std::string Text();
inline constexpr char kContentType[] = "text/plain; version=0.0.4; charset=utf-8";
inline constexpr char kPath[] = "/metrics";

}  // namespace scoresheet::metrics
