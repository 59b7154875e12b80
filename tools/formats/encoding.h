// How a file's bytes become UTF-8. Nothing is guessed: they are UTF-8 already, unless a byte order
// mark or the user names another encoding.

#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet::formats {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

class Decoder {
 public:
  // `head` is the file's first bytes. `encoding` is any name that iconv knows, or empty for UTF-8;
  // a byte order mark overrides it. A file that is not text is refused, saying what it is.
  static absl::StatusOr<Decoder> Open(std::string_view head, std::string encoding);

  // Takes the whole characters off the front of `bytes`, or all of it if it is the `last`. What is
  // not valid comes out as invalid UTF-8, so that a reader can refuse just the text that it keeps.
  std::string Decode(std::string& bytes, bool last);

  // Fails if a part of the decoded text was not valid in the file's encoding.
  absl::Status Check(std::string_view text) const;

  // Files get joined, so one that needs an encoding named may hold matches in UTF-8 too. If all of
  // these decoded texts were valid UTF-8 in the file, this puts that back, as it would be read with
  // no name. It fails if the encoding is multibyte, where a short name can be both by chance.
  absl::Status RestoreUtf8(std::vector<std::string*> texts) const;

 private:
  struct Closer {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  std::string encoding_ = "UTF-8";
  std::unique_ptr<std::remove_pointer_t<iconv_t>, Closer> converter_;  // Null for UTF-8.
  size_t unit_bytes_ = 1;
};

// Fails unless `Decoder` knows the encoding.
absl::Status CheckEncoding(const std::string& encoding);

}  // namespace scoresheet::formats
