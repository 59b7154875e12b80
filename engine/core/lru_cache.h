#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace scoresheet {

// Holds values up to a total weight, dropping those unused for longest. Not thread-safe.
template <typename Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null on a miss. The value stays, and may go at the next `Put`.
  Value* Find(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value.get();
  }

  // Null on a miss.
  std::unique_ptr<Value> Take(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    const auto entry = found->second;
    std::unique_ptr<Value> value = std::move(entry->value);
    weight_ -= entry->weight;
    index_.erase(found);
    entries_.erase(entry);
    return value;
  }

  void Put(std::string_view key, std::unique_ptr<Value> value, size_t weight = 1) {
    Take(key);
    entries_.push_front({std::string(key), std::move(value), weight});
    index_.emplace(entries_.front().key, entries_.begin());
    weight_ += weight;
    while (weight_ > capacity_) Take(entries_.back().key);
  }

 private:
  struct Entry {
    std::string key;
    std::unique_ptr<Value> value;
    size_t weight;
  };

  size_t capacity_;
  size_t weight_ = 0;
  std::list<Entry> entries_;  // Most recent first.
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> index_;
};

}  // namespace scoresheet
