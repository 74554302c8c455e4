"""The few calls of the Win32 API that the standard library lacks, and owners of their handles."""

import _winapi
import ctypes
import functools
from ctypes import wintypes
from typing import Any

_HANDLE, _DWORD, _BOOL, _TEXT = wintypes.HANDLE, wintypes.DWORD, wintypes.BOOL, wintypes.LPCWSTR
_ANY = ctypes.c_void_p
_TOKEN_QUERY, _TOKEN_USER = 8, 1
_KERNEL_OBJECT, _OWNER = 6, 1

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
user32 = ctypes.WinDLL("user32", use_last_error=True)
_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)


def _declared(function: Any, result: Any, *arguments: Any) -> Any:
    """It raises OSError where Windows would give 0."""

    def check(given: Any, *_: Any) -> Any:
        if not given:
            raise ctypes.WinError(ctypes.get_last_error())
        return given

    function.restype, function.argtypes, function.errcheck = result, arguments, check
    return function


CreateEvent = _declared(kernel32.CreateEventW, _HANDLE, _ANY, _BOOL, _BOOL, _TEXT)
OpenEvent = _declared(kernel32.OpenEventW, _HANDLE, _DWORD, _BOOL, _TEXT)
SetEvent = _declared(kernel32.SetEvent, _BOOL, _HANDLE)
CreateJobObject = _declared(kernel32.CreateJobObjectW, _HANDLE, _ANY, _TEXT)
SetInformationJobObject = _declared(
    kernel32.SetInformationJobObject, _BOOL, _HANDLE, ctypes.c_int, _ANY, _DWORD
)
AssignProcessToJobObject = _declared(kernel32.AssignProcessToJobObject, _BOOL, _HANDLE, _HANDLE)
TerminateJobObject = _declared(kernel32.TerminateJobObject, _BOOL, _HANDLE, wintypes.UINT)
SetPriorityClass = _declared(kernel32.SetPriorityClass, _BOOL, _HANDLE, _DWORD)
SetProcessInformation = _declared(
    kernel32.SetProcessInformation, _BOOL, _HANDLE, ctypes.c_int, _ANY, _DWORD
)
DisconnectNamedPipe = _declared(kernel32.DisconnectNamedPipe, _BOOL, _HANDLE)
GetNamedPipeServerProcessId = _declared(kernel32.GetNamedPipeServerProcessId, _BOOL, _HANDLE, _ANY)
GetConsoleMode = _declared(kernel32.GetConsoleMode, _BOOL, _HANDLE, _ANY)
SetConsoleMode = _declared(kernel32.SetConsoleMode, _BOOL, _HANDLE, _DWORD)
_CreateFile = _declared(
    kernel32.CreateFileW, _HANDLE, _TEXT, _DWORD, _DWORD, _ANY, _DWORD, _DWORD, _HANDLE
)
_OpenProcessToken = _declared(_advapi32.OpenProcessToken, _BOOL, _HANDLE, _DWORD, _ANY)
_GetTokenInformation = _declared(
    _advapi32.GetTokenInformation, _BOOL, _HANDLE, ctypes.c_int, _ANY, _DWORD, _ANY
)
_SidToText = _declared(_advapi32.ConvertSidToStringSidW, _BOOL, _ANY, _ANY)
_DescriptorFromText = _declared(
    _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW, _BOOL, _TEXT, _DWORD, _ANY, _ANY
)
_advapi32.GetSecurityInfo.argtypes = [_HANDLE, ctypes.c_int, _DWORD, *[_ANY] * 5]
kernel32.LocalFree.argtypes = [_ANY]


class Handle(int):
    """Closes at the end of a `with` block."""

    def __enter__(self) -> "Handle":
        return self

    def __exit__(self, *_: object) -> None:
        _winapi.CloseHandle(self)


def create_file(path: str, access: int, sharing: int, how: int, flags: int) -> int:
    """A new file is this user's alone. Python 3.11's own wrapper takes no accents in a path."""
    handle: int = _CreateFile(path, access, sharing, for_this_user(), how, flags, None)
    if handle == _HANDLE(-1).value:
        error = ctypes.WinError(ctypes.get_last_error())
        error.filename = path
        raise error
    return handle


def set_event(name: str) -> bool:
    """False if no process has an event of this name."""
    try:
        with Handle(OpenEvent(2, False, name)) as event:  # EVENT_MODIFY_STATE
            return bool(SetEvent(event))
    except OSError:
        return False


def _sid_text(sid: Any) -> str:
    text = ctypes.c_wchar_p()
    _SidToText(sid, ctypes.byref(text))
    found = text.value or ""
    kernel32.LocalFree(text)
    return found


@functools.cache
def this_user() -> str:
    """The user's SID, which is the same with and without an administrator's rights."""
    token, user = _HANDLE(), (_ANY * 32)()  # a TOKEN_USER, which begins with its SID's address
    _OpenProcessToken(_winapi.GetCurrentProcess(), _TOKEN_QUERY, ctypes.byref(token))
    with Handle(token.value or 0):
        _GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(_DWORD()))
    return _sid_text(user[0])


def owner_of(handle: int) -> str:
    owner, descriptor = _ANY(), _ANY()
    places = (ctypes.byref(owner), None, None, None, ctypes.byref(descriptor))
    if failure := _advapi32.GetSecurityInfo(handle, _KERNEL_OBJECT, _OWNER, *places):
        raise ctypes.WinError(failure)
    try:
        return _sid_text(owner)
    finally:
        kernel32.LocalFree(descriptor)


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (("length", _DWORD), ("descriptor", _ANY), ("inherit", _BOOL))


_kept: list[_SecurityAttributes] = []


@functools.cache
def for_this_user() -> int:
    """The address of SECURITY_ATTRIBUTES for an object that this user owns, and alone can open."""
    descriptor = _ANY()
    _DescriptorFromText(
        f"O:{this_user()}D:P(A;;GA;;;{this_user()})", 1, ctypes.byref(descriptor), None
    )
    _kept.append(_SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False))
    return ctypes.addressof(_kept[-1])
