// What the files named windows_*.cpp share. Nothing outside this folder includes it.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

#include <filesystem>
#include <string>

namespace afield::platform {

/// From UTF-8, which is how MinGW's library reads a narrow path.
inline std::wstring wide(const std::string& text) {
  return std::filesystem::path(text).wstring();
}

/// The engine and Python share one C runtime, the UCRT, and so share their descriptors.
inline HANDLE handleOf(int descriptor) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

}  // namespace afield::platform
