/* Runs runtime\start.py in this process. It is built twice: for terminals and agents, and with no console. */
#define _WIN32_WINNT 0x0A00
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define LONGEST_PATH 32768

typedef int (*PythonMain)(int, wchar_t **);

static wchar_t runtime[LONGEST_PATH], library[LONGEST_PATH], script[LONGEST_PATH];

int wmain(int count, wchar_t **words) {
    /* From INSTALLED\bin\NAME.exe to INSTALLED\runtime. Only bin is on the user's PATH. */
    GetModuleFileNameW(NULL, runtime, LONGEST_PATH - MAX_PATH);
    *wcsrchr(runtime, L'\\') = L'\0';
    wcscpy(wcsrchr(runtime, L'\\'), L"\\runtime");
    wcscat(wcscpy(library, runtime), L"\\" PYTHON_DLL);
    wcscat(wcscpy(script, runtime), L"\\start.py");

    /* No library is then taken from the working folder, which is that of a double-clicked store. */
    SetDllDirectoryW(L"");
    AddDllDirectory(runtime);
    HMODULE python = LoadLibraryExW(library, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!python) {
        MessageBoxW(NULL, L"Some of its files are missing. Install it again.", L"khive desktop", MB_ICONERROR);
        return 1;
    }

    wchar_t **arguments = calloc(count + 2, sizeof *arguments);
    arguments[0] = words[0];
    arguments[1] = script;
    for (int at = 1; at < count; at++) arguments[at + 1] = words[at];
    return ((PythonMain)(void *)GetProcAddress(python, "Py_Main"))(count + 1, arguments);
}
