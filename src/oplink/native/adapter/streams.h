// The stream classes of msvcp140.dll, as far as it takes to derive from them.
#pragma once

#include "adapter/adapter.h"

#define FROM_MSVCP __declspec(dllimport)

struct _Mbstatet;

namespace std {

class locale;
template <class State>
class fpos {
  oplink::Unused<24> unused_position_;
};

template <class Char, class Traits>
class basic_streambuf {
 public:
  FROM_MSVCP virtual ~basic_streambuf();
  FROM_MSVCP virtual void _Lock();
  FROM_MSVCP virtual void _Unlock();

 protected:
  FROM_MSVCP basic_streambuf();
  FROM_MSVCP virtual int overflow(int);
  FROM_MSVCP virtual int pbackfail(int);
  FROM_MSVCP virtual int64_t showmanyc();
  FROM_MSVCP virtual int underflow();
  FROM_MSVCP virtual int uflow();
  FROM_MSVCP virtual int64_t xsgetn(Char*, int64_t);
  FROM_MSVCP virtual int64_t xsputn(const Char*, int64_t);
  FROM_MSVCP virtual fpos<_Mbstatet> seekoff(int64_t, int, int);
  FROM_MSVCP virtual fpos<_Mbstatet> seekpos(fpos<_Mbstatet>, int);
  FROM_MSVCP virtual basic_streambuf* setbuf(Char*, int64_t);
  FROM_MSVCP virtual int sync();
  FROM_MSVCP virtual void imbue(const locale&);

 private:
  oplink::Unused<96> unused_areas_;
};
using streambuf = basic_streambuf<char, char_traits<char>>;

template <class Char, class Traits>
class basic_ios {
 public:
  FROM_MSVCP virtual ~basic_ios();

 protected:
  FROM_MSVCP basic_ios();

 private:
  oplink::Unused<88> unused_state_;
};

#pragma vtordisp(push, 2)
template <class Char, class Traits>
class basic_ostream : public virtual basic_ios<Char, Traits> {
 public:
  FROM_MSVCP explicit basic_ostream(basic_streambuf<Char, Traits>* buffer,
                                    bool is_standard = false);
  FROM_MSVCP ~basic_ostream() override;
  FROM_MSVCP basic_ostream& write(const Char* text, int64_t size);
};
#pragma vtordisp(pop)
using ostream = basic_ostream<char, char_traits<char>>;

}  // namespace std

namespace oplink {

// It stands where std::ostringstream does, and has its size.
class TextStream : public std::ostream {
 public:
  TextStream() : std::ostream(&buffer_) {}
  std::string& text() const { return *buffer_.text; }

 private:
  struct Buffer : std::streambuf {
    int overflow(int character) override {
      constexpr int kEndOfFile = -1;
      if (const char byte = char(character); character != kEndOfFile) *text += {&byte, 1};
      return 0;
    }

    std::unique_ptr<std::string> text{new std::string};
    Unused<8> unused_state;
  };

  Buffer buffer_;
};

}  // namespace oplink
