// The canonical encoding that digests, snapshots and the hash chain are made of. It depends on no
// library, compiler or platform; docs/reference/determinism.md gives it byte for byte.
//
// A struct opts in by listing its fields once, for writing and reading alike:
//
//   struct Fighter {
//     int64_t hp = 0;
//     std::vector<int64_t> shields;
//     static void Fields(auto& self, auto& visit) { visit(self.hp, self.shields); }
//   };

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace scoresheet {

template <size_t N>
std::string_view AsBytes(const std::array<uint8_t, N>& array) {
  return {reinterpret_cast<const char*>(array.data()), N};
}

class ByteWriter {
 public:
  // Appends each value: integers as varints (zigzag if signed), strings and vectors after their
  // length, an optional after a flag, arrays and structs member by member.
  template <typename... Values>
  void operator()(const Values&... values) {
    (Write(values), ...);
  }

  void Raw(std::string_view bytes) {
    std::copy(bytes.begin(), bytes.end(), Room(bytes.size()));
    size_ += bytes.size();
  }

  // Little-endian. For hashes and bit sets, which a varint would only make longer and slower.
  void Fixed64(uint64_t value) {
    auto bytes = std::bit_cast<std::array<uint8_t, 8>>(value);
    if constexpr (std::endian::native == std::endian::big) std::reverse(bytes.begin(), bytes.end());
    Raw(AsBytes(bytes));
  }

  // Valid until the next write.
  std::string_view bytes() const { return {buffer_.data(), size_}; }

  std::string Take() {
    buffer_.resize(std::exchange(size_, 0));
    return std::exchange(buffer_, {});
  }
  void Clear() { size_ = 0; }

 private:
  // Every digest and chain value is written here, and a string's own appends would double its cost.
  char* Room(size_t bytes) {
    if (bytes > buffer_.size() - size_) Grow(bytes);
    return buffer_.data() + size_;
  }

  [[gnu::noinline]] void Grow(size_t bytes) {
    buffer_.resize(std::max({size_ + bytes, 2 * size_, buffer_.capacity()}));
  }

  [[gnu::always_inline]] void Varint(uint64_t value) {
    if (value >= 0x80 || size_ == buffer_.size()) return LongVarint(value);
    buffer_[size_++] = static_cast<char>(value);
  }

  [[gnu::noinline]] void LongVarint(uint64_t value) {
    constexpr size_t kLongest = 10;
    char* const bytes = Room(kLongest);
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) bytes[size++] = static_cast<char>(value | 0x80);
    bytes[size] = static_cast<char>(value);
    size_ += size + 1;
  }

  template <typename T>
  void Write(const T& value) {
    static_assert(!std::same_as<T, char>, "whether char is signed depends on the platform");
    if constexpr (std::is_enum_v<T> || std::unsigned_integral<T>) {
      Varint(static_cast<uint64_t>(value));
    } else if constexpr (std::same_as<T, double>) {
      Fixed64(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::signed_integral<T>) {
      const int64_t wide = value;  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
      Varint((static_cast<uint64_t>(wide) << 1) ^ static_cast<uint64_t>(wide >> 63));
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      const std::string_view text = value;
      Varint(text.size());
      Raw(text);
    } else {
      T::Fields(value, *this);
    }
  }
  template <size_t N>
  void Write(const std::array<uint8_t, N>& bytes) {
    Raw(AsBytes(bytes));
  }
  template <typename T, size_t N>
  void Write(const std::array<T, N>& values) {
    for (const T& value : values) Write(value);
  }
  template <typename T>
  void Write(const std::vector<T>& values) {
    Varint(values.size());
    for (const T& value : values) Write(value);
  }
  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(value.has_value());
    if (value) Write(*value);
  }

  std::string buffer_;
  size_t size_ = 0;  // How much of it is written.
};

// Reads what a ByteWriter wrote. A failure is sticky and later reads give zeros, so a caller reads
// everything and then checks `done()` once. The bytes must outlive the reader.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Read(values), ...);
  }

  std::string_view Raw(size_t size) {
    if (size > rest_.size()) Fail();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  uint64_t Fixed64() {
    const std::string_view bytes = Raw(8);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      value |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    }
    return value;
  }

  // For a value that decoded but makes no sense, such as an index out of range.
  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  bool ok() const { return ok_; }
  bool empty() const { return rest_.empty(); }
  bool done() const { return ok_ && rest_.empty(); }

 private:
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  template <typename T>
  void Read(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(Varint());
    } else if constexpr (std::unsigned_integral<T>) {
      const uint64_t wide = Varint();
      value = static_cast<T>(wide);
      if (static_cast<uint64_t>(value) != wide) Fail();
    } else if constexpr (std::signed_integral<T>) {
      const uint64_t zigzag = Varint();
      const auto wide = static_cast<int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
      value = static_cast<T>(wide);
      if (value != wide) Fail();
    } else if constexpr (std::same_as<T, double>) {
      value = std::bit_cast<double>(Fixed64());
    } else if constexpr (std::same_as<T, std::string>) {
      value = Raw(Varint());
    } else {
      T::Fields(value, *this);
    }
  }
  template <size_t N>
  void Read(std::array<uint8_t, N>& array) {
    const std::string_view bytes = Raw(N);
    if (ok_) std::memcpy(array.data(), bytes.data(), N);
  }
  template <typename T, size_t N>
  void Read(std::array<T, N>& values) {
    for (T& value : values) Read(value);
  }
  template <typename T>
  void Read(std::vector<T>& values) {
    const uint64_t size = Varint();
    if (size > rest_.size()) Fail();  // So a damaged length cannot ask for a huge allocation.
    values.clear();
    values.resize(ok_ ? size : 0);
    for (T& value : values) Read(value);
  }
  template <typename T>
  void Read(std::optional<T>& value) {
    bool present = false;
    Read(present);
    value.reset();
    if (present) Read(value.emplace(T{}));
  }

  std::string_view rest_;
  bool ok_ = true;
};

template <typename... Values>
std::string Encode(const Values&... values) {
  ByteWriter out;
  out(values...);
  return out.Take();
}

// False unless `bytes` are exactly these values.
template <typename... Values>
[[nodiscard]] bool Decode(std::string_view bytes, Values&... values) {
  ByteReader in(bytes);
  in(values...);
  return in.done();
}

}  // namespace scoresheet
