"""Which file another process prints to, on Windows. There, psutil lists open files without their streams."""

import sys

if sys.platform == "win32":
    import _winapi
    import ctypes
    from contextlib import ExitStack, suppress
    from ctypes import byref, c_size_t, c_void_p, sizeof, windll

    _READ_AND_DUPLICATE = 0x0400 | 0x0010 | 0x0040
    _ON_DISK = 1
    _WORD = sizeof(c_void_p)
    # In the process's environment block, and in the parameters that it points to. See winternl.h.
    _PARAMETERS_AT = 4 * _WORD
    _STREAMS_AT = 16 + 2 * _WORD

    def printed_file(pid: int) -> str | None:
        """The file behind the standard output, or else the standard error, that the process
        was started with.
        """
        with suppress(OSError), ExitStack() as handles:
            process = _winapi.OpenProcess(_READ_AND_DUPLICATE, False, pid)
            handles.callback(_winapi.CloseHandle, process)
            basics = (c_size_t * 6)()
            windll.ntdll.NtQueryInformationProcess(c_void_p(process), 0, basics, sizeof(basics), None)
            parameters = _word(process, basics[1] + _PARAMETERS_AT)
            for stream in (1, 2):
                theirs = _word(process, parameters + _STREAMS_AT + stream * _WORD)
                with suppress(OSError):
                    here, same = _winapi.GetCurrentProcess(), _winapi.DUPLICATE_SAME_ACCESS
                    ours = _winapi.DuplicateHandle(process, theirs, here, 0, False, same)
                    handles.callback(_winapi.CloseHandle, ours)
                    if _winapi.GetFileType(ours) == _ON_DISK:  # asking a pipe for its name can hang
                        return _name(ours)
        return None

    def _word(process: int, address: int) -> int:
        word = c_size_t()
        if not windll.kernel32.ReadProcessMemory(
            c_void_p(process), c_void_p(address), byref(word), c_size_t(_WORD), None
        ):
            raise ctypes.WinError()
        return word.value

    def _name(handle: int) -> str:
        name = ctypes.create_unicode_buffer(32_768)
        if not windll.kernel32.GetFinalPathNameByHandleW(c_void_p(handle), name, len(name), 0):
            raise ctypes.WinError()
        return name.value.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")
