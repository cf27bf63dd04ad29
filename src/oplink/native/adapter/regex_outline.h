// What every match of a pattern has in common, read from RE2's syntax. For a pattern that RE2
// refuses, the result means nothing.
#pragma once

#include "base/msvc_std.h"

namespace oplink {

class RegexOutline {
 public:
  explicit RegexOutline(std::string_view pattern) : rest_(pattern), open_(1) {
    while (!rest_.empty()) ReadNext();
    balanced_ &= open_.size() == 1;
  }

  bool has_group() const { return balanced_ && has_group_; }
  // An assertion such as \b counts as one that may hold.
  bool may_be_empty() const { return open_[0].whole().may_be_empty; }
  bool sets_first_group() const { return open_[0].whole().sets_first_group; }

 private:
  struct Part {
    bool may_be_empty, sets_first_group;
  };
  static constexpr Part kNothing = {true, false}, kCharacter = {false, false};

  // A group whose end has not been read.
  struct Group {
    Part sequence() const {
      return {before.may_be_empty && last.may_be_empty,
              before.sets_first_group || last.sets_first_group};
    }
    Part whole() const {
      return {alternatives.may_be_empty || sequence().may_be_empty,
              is_first || (alternatives.sets_first_group && sequence().sets_first_group)};
    }

    bool is_first = false;
    Part alternatives = {false, true};  // those that have ended
    Part before = kNothing, last = kNothing;
  };

  bool Take(std::string_view text) {
    const bool found = rest_.starts_with(text);
    if (found) rest_ = rest_.substr(text.size());
    return found;
  }
  void SkipPast(std::string_view text) { rest_ = rest_.substr(rest_.find(text) + text.size()); }
  size_t SkipWhile(char lowest, char highest, size_t most = SIZE_MAX) {
    size_t count = 0;
    while (count < std::min(most, rest_.size()) && rest_[count] >= lowest &&
           rest_[count] <= highest)
      ++count;
    rest_ = rest_.substr(count);
    return count;
  }
  void SkipCharacter() {
    rest_ = rest_.substr(1);
    SkipWhile('\x80', '\xBF');
  }

  void Add(Part part) {
    open_.back().before = open_.back().sequence();
    open_.back().last = part;
  }

  void ReadNext() {
    if (Take("(")) return Open();
    if (Take(")")) return Close();
    if (Take("|")) {
      open_.back() = {open_.back().is_first, open_.back().whole()};
      return;
    }
    if (ReadRepetition()) return;
    if (Take("\\Q")) return ReadQuotation();
    if (Take("^") || Take("$") || Take("\\A") || Take("\\z") || Take("\\b") || Take("\\B")) {
      return Add(kNothing);
    }
    Take("[") ? SkipClass() : Take("\\") ? SkipEscape() : SkipCharacter();
    Add(kCharacter);
  }

  void Open() {
    const bool named = Take("?P<") || Take("?<"), captures = named || !Take("?");
    if (named) SkipPast(">");
    if (!captures) {
      while (Take("i") || Take("m") || Take("s") || Take("U") || Take("-")) continue;
      if (Take(")")) return;  // it only sets flags
      Take(":");
    }
    open_.push_back({captures && !has_group_});
    has_group_ |= captures;
  }

  void Close() {
    balanced_ &= open_.size() > 1;
    if (!balanced_) return;
    const Part group = open_.back().whole();
    open_.pop_back();
    Add(group);
  }

  bool ReadRepetition() {
    bool optional = Take("*") || Take("?");
    if (!optional && !Take("+") && !ReadCounts(optional)) return false;
    Take("?");  // as few as possible
    if (optional) open_.back().last = kNothing;
    return true;
  }

  // {n}, {n,} or {n,m}. Any other brace is a character.
  bool ReadCounts(bool& from_zero) {
    const std::string_view start = rest_;
    const auto number = [&] { return Take("0") || SkipWhile('0', '9'); };
    from_zero = rest_.starts_with("{0");
    if (Take("{") && number()) {
      if (Take(",")) number();
      if (Take("}")) return true;
    }
    rest_ = start;
    return false;
  }

  void ReadQuotation() {
    for (; !rest_.empty() && !Take("\\E"); SkipCharacter()) Add(kCharacter);
  }

  void SkipEscape() {
    if (Take("p{") || Take("P{") || Take("x{")) return SkipPast("}");
    if (SkipWhile('0', '7', 3)) return;
    rest_ = rest_.substr(rest_.starts_with("x")                             ? 3
                         : rest_.starts_with("p") || rest_.starts_with("P") ? 2
                                                                            : 1);
  }

  void SkipClass() {
    Take("^");
    Take("]");  // a member, in this place
    while (!rest_.empty() && !Take("]")) {
      if (rest_.starts_with("[:") && rest_.substr(2).contains(":]")) {
        SkipPast(":]");
      } else {
        Take("\\") ? SkipEscape() : SkipCharacter();
      }
    }
  }

  std::string_view rest_;
  std::vector<Group> open_;
  bool balanced_ = true, has_group_ = false;
};

}  // namespace oplink
