// Defines a C library's function as a call into that library, which is opened at the first call.
// So the engine loads on a machine that lacks the library, and the library's own header still
// checks every call. cl/loader.cpp and window/egl.cpp use it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

#include "platform/process.h"

namespace afield::platform {

template <class Function>
struct Prototype;

template <class Returned, class... Arguments>
struct Prototype<Returned(Arguments...)> {
  using Result = Returned;
  template <size_t Index>
  using Argument = std::tuple_element_t<Index, std::tuple<Arguments...>>;
};

/// A function that the library lacks fails as it would by itself, with a negative status or with
/// false, so that destructors can call it. One that would have made an object throws.
template <class Result, class... Arguments>
Result callIfFound(Result (*function)(Arguments...), const char* name,
                   std::type_identity_t<Arguments>... arguments) {
  if (function != nullptr) return function(arguments...);
  if constexpr (std::is_pointer_v<Result>) {
    throw std::runtime_error(std::string("no library on this machine has ") + name);
  } else {
    return std::is_signed_v<Result> ? -1 : 0;
  }
}

}  // namespace afield::platform

// AFIELD_EACH_N(f, name) is f(name, 0), f(name, 1) and so on, N times.
#define AFIELD_EACH_1(f, name) f(name, 0)
#define AFIELD_EACH_2(f, name) AFIELD_EACH_1(f, name), f(name, 1)
#define AFIELD_EACH_3(f, name) AFIELD_EACH_2(f, name), f(name, 2)
#define AFIELD_EACH_4(f, name) AFIELD_EACH_3(f, name), f(name, 3)
#define AFIELD_EACH_5(f, name) AFIELD_EACH_4(f, name), f(name, 4)
#define AFIELD_EACH_6(f, name) AFIELD_EACH_5(f, name), f(name, 5)
#define AFIELD_EACH_7(f, name) AFIELD_EACH_6(f, name), f(name, 6)
#define AFIELD_EACH_8(f, name) AFIELD_EACH_7(f, name), f(name, 7)
#define AFIELD_EACH_9(f, name) AFIELD_EACH_8(f, name), f(name, 8)
#define AFIELD_EACH_10(f, name) AFIELD_EACH_9(f, name), f(name, 9)
#define AFIELD_EACH_11(f, name) AFIELD_EACH_10(f, name), f(name, 10)
#define AFIELD_EACH_12(f, name) AFIELD_EACH_11(f, name), f(name, 11)
#define AFIELD_EACH_13(f, name) AFIELD_EACH_12(f, name), f(name, 12)
#define AFIELD_EACH_14(f, name) AFIELD_EACH_13(f, name), f(name, 13)
#define AFIELD_PARAMETER(name, i) afield::platform::Prototype<decltype(name)>::Argument<i> a##i
#define AFIELD_ARGUMENT(name, i) a##i

/// At global scope. `count` is the number of its arguments, and a wrong one does not compile.
#define AFIELD_FORWARD(library, name, count)                                          \
  extern "C" afield::platform::Prototype<decltype(name)>::Result name(                \
      AFIELD_EACH_##count(AFIELD_PARAMETER, name)) {                                  \
    static auto* const function = reinterpret_cast<decltype(name)*>(                  \
        afield::platform::loadFunction(afield::platform::Library::library, #name));   \
    return afield::platform::callIfFound(function, #name,                             \
                                         AFIELD_EACH_##count(AFIELD_ARGUMENT, name)); \
  }
