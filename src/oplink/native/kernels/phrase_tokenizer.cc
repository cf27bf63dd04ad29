// Cutting text into the phrases of a vocabulary, each of one word or more, and joining them again.
#include "base/flatbuffer.h"
#include "kernels/registration.h"
#include "base/utf8.h"

namespace oplink::kernels {

// The fields of a model. The wheel's pywrap_phrase_tokenizer_model_builder.py writes them.
enum PhraseField {
  kPercentShort,
  kUnknown,
  kUnknownId,
  kDetokenizes,
  kPhrases,
  kTrie,
  kWhiteSpace,
  kSplitsEndings,
};

// What a model may ask to have split off a word. None is the end of another.
constexpr std::string_view kEndings[] = {"!",  ",",   ".",  "?",  "'d", "'ll",
                                         "'m", "'re", "'s", "'t", "'ve"};

inline size_t SizeOfEnding(std::string_view word) {
  for (const std::string_view ending : kEndings) {
    if (word.size() >= ending.size() && word.substr(word.size() - ending.size()) == ending) {
      return ending.size();
    }
  }
  return 0;
}

// A place in a double array, whose format the wheel's _oplink_trie.py describes.
class TrieWalk {
 public:
  explicit TrieWalk(std::string_view units) : units_(units) { Enter(0); }

  // False if no key goes on with this byte.
  bool Step(uint8_t label) {
    const uint32_t child = base_ ^ label;
    if ((Unit(child) & (kValue | 0xFF)) != label) return false;
    Enter(child);
    return true;
  }
  bool has_value() const { return has_value_; }
  int64_t value() const { return Unit(base_) & ~kValue; }

 private:
  static constexpr uint32_t kHasValue = 1 << 8, kInBlocks = 1 << 9, kValue = 1u << 31;

  uint32_t Unit(size_t position) const {
    uint32_t unit = kValue;
    if (position < units_.size() / sizeof unit) {
      __builtin_memcpy(&unit, units_.data() + position * sizeof unit, sizeof unit);
    }
    return unit;
  }
  void Enter(uint32_t position) {
    const uint32_t unit = Unit(position);
    has_value_ = unit & kHasValue;
    base_ = position ^ (unit >> 10) << (unit & kInBlocks ? 8 : 0);
  }

  std::string_view units_;
  uint32_t base_;
  bool has_value_;
};

// The phrases of one call.
class PhraseCutter {
 public:
  explicit PhraseCutter(const FlatTable& model)
      : trie_(model.table(kTrie).bytes(0, sizeof(uint32_t))),
        white_space_(model.bytes(kWhiteSpace)),
        unknown_(model.bytes(kUnknown)),
        unknown_id_(model.number<int32_t>(kUnknownId)),
        percent_short_(model.number<int32_t>(kPercentShort)),
        splits_endings_(model.number<uint8_t>(kSplitsEndings)) {}

  void Add(std::string_view text) {
    const std::string words = Respaced(text);
    for (std::string_view rest = words; !rest.empty();) rest = rest.substr(AddFirst(rest) + 1);
  }

  std::vector<std::string> phrases;
  std::vector<int64_t> ids;

 private:
  bool IsWhiteSpace(uint32_t code_point) const {
    return code_point / 8 < white_space_.size() &&
           white_space_[code_point / 8] >> code_point % 8 & 1;
  }

  // The words, with one space between them.
  std::string Respaced(std::string_view text) const {
    std::string words;
    const auto add = [&](std::string_view word) {
      const size_t stem = word.size() - (splits_endings_ ? SizeOfEnding(word) : 0);
      if (!words.empty()) words += " ";
      words += word.substr(0, stem);
      if (stem < word.size()) (words += " ") += word.substr(stem);
    };
    size_t start = 0;
    for (size_t position = 0; position < text.size();) {
      const bool in_word = position > start;
      if (!IsWhiteSpace(NextCodePoint(text, position, -1))) continue;
      // As on Linux, a word keeps all but the last byte of the white space that ends it.
      if (in_word) add(text.substr(start, position - 1 - start));
      start = position;
    }
    if (start < text.size()) add(text.substr(start));
    return words;
  }

  // Adds the longest phrase that `words` start with, or by chance a shorter one. Gives its size.
  size_t AddFirst(std::string_view words) {
    size_t size = 0;
    int64_t id = unknown_id_;
    TrieWalk walk(trie_);
    for (size_t end = 0; end < words.size() && walk.Step(words[end++]);) {
      if (!walk.has_value() || (end < words.size() && words[end] != ' ')) continue;
      size = end, id = walk.value();
      if (percent_short_ > 0 && RollPercent() < percent_short_) break;
    }
    phrases.push_back(size ? words.substr(0, size) : unknown_);
    ids.push_back(id);
    return size ? size : words.find(" ");
  }

  // SplitMix64.
  int32_t RollPercent() {
    uint64_t bits = chance_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % 100;
  }

  const std::string_view trie_, white_space_, unknown_;
  const int32_t unknown_id_, percent_short_;
  const bool splits_endings_;
  uint64_t chance_ = __builtin_readcyclecounter();
};

struct PhraseTokenize {
  static constexpr const char* kName = "PhraseTokenize";
  static constexpr const char* kInputs[] = {"input_values: string", "phrase_model: uint8"};
  static constexpr const char* kOutputs[] = {"output_subwords: string", "output_ids: int64",
                                             "output_row_splits: int64"};

  static void Infer(const Shapes& shapes) {
    const int64_t rows = Shapes::Length(shapes.vector(0));
    shapes.vector(1);
    shapes.set_output(0, Shapes::Vector());
    shapes.set_output(1, Shapes::Vector());
    shapes.set_output(2, Shapes::Vector(rows < 0 ? rows : rows + 1));
  }

  void Compute(const Call& call) const {
    const Input texts = call.input(0, "input_values"), model = call.input(1, "phrase_model");
    PhraseCutter cutter{FlatTable(model)};
    std::vector<int64_t> splits{0};
    for (int64_t row = 0, rows = texts.length(); row < rows; ++row) {
      cutter.Add(texts.text(row));
      splits.push_back(cutter.ids.size());
    }
    call.set_texts(0, cutter.phrases);
    call.set_integers(1, cutter.ids);
    call.set_integers(2, splits);
  }
};

struct PhraseDetokenize {
  static constexpr const char* kName = "TFText>PhraseDetokenize";
  static constexpr const char* kInputs[] = {"input_values: int32", "input_row_splits: int64",
                                            "phrase_model: uint8"};
  static constexpr const char* kOutputs[] = {"output_words: string"};

  static void Infer(const Shapes& shapes) {
    for (int index = 0; index < 3; ++index) shapes.vector(index);
    shapes.set_output(0, Shapes::Vector());
  }

  void Compute(const Call& call) const {
    const Input ids = call.input(0, "input_values"), splits = call.input(1, "input_row_splits");
    const Input bytes = call.input(2, "phrase_model");
    const FlatTable model(bytes);
    std::vector<std::string> sentences;
    for (int64_t row = 0; row + 1 < splits.length(); ++row) {
      sentences.push_back(Join(ids, splits.row(row), model));
    }
    call.set_texts(0, sentences);
  }

  static std::string Join(const Input& ids, Range row, const FlatTable& model) {
    if (!model.number<uint8_t>(kDetokenizes)) {
      Fail(TF_FAILED_PRECONDITION, kName,
           ": this model cannot detokenize. Build it again with "
           "support_detokenization=True.");
    }
    const int64_t count = model.count_texts(kPhrases);
    const bool joins_endings = model.number<uint8_t>(kSplitsEndings);
    std::string sentence;
    for (int64_t index = row.begin; index < row.end; ++index) {
      const int64_t id = ids.integer(index);
      if (id < 0 || id >= count) Fail(TF_OUT_OF_RANGE, "Token ID out of bounds: ", id);
      const std::string_view phrase = model.text(kPhrases, id);
      const bool joined = joins_endings && SizeOfEnding(phrase) == phrase.size();
      if (!sentence.empty() && !joined) sentence += " ";
      sentence += phrase;
    }
    return sentence;
  }
};

}  // namespace oplink::kernels

void RegisterOps() {
  oplink::kernels::Register<oplink::kernels::PhraseTokenize>();
  oplink::kernels::Register<oplink::kernels::PhraseDetokenize>();
}
