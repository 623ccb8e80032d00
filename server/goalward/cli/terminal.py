"""Whether a person can type here."""

import sys


def reads_a_terminal() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":  # there, `isatty` is also true of NUL, which is what a scheduled task reads
        import msvcrt
        from ctypes import byref, c_ulong, c_void_p, windll

        handle = c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(windll.kernel32.GetConsoleMode(handle, byref(c_ulong())))
    return True
