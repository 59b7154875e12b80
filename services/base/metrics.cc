#include "services/base/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace scoresheet::metrics {
namespace {

// Never destroyed, since a thread may still count while the process exits.
prometheus::Registry& All() {
  static auto* const kRegistry = new prometheus::Registry();
  return *kRegistry;
}

auto& FamilyOf(auto builder, const std::string& name, const std::string& help) {
  return builder.Name("scoresheet_" + name).Help(help).Register(All());
}

}  // namespace

Counter& CounterOf(const std::string& name, const std::string& help, const Labels& labels) {
  return FamilyOf(prometheus::BuildCounter(), name, help).Add(labels);
}

Gauge& GaugeOf(const std::string& name, const std::string& help, const Labels& labels) {
  return FamilyOf(prometheus::BuildGauge(), name, help).Add(labels);
}

Histogram& HistogramOf(const std::string& name, const std::string& help,
                       const std::vector<double>& bounds, const Labels& labels) {
  return FamilyOf(prometheus::BuildHistogram(), name, help).Add(labels, bounds);
}

std::vector<double> BoundsInSeconds() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10};
}

std::string Text() { return prometheus::TextSerializer().Serialize(All().Collect()); }

}  // namespace scoresheet::metrics
