/* Qt asks for the screen's colour profile, and Wine aborts. With these it hears that there is none. */
#define NOTHING(name) __declspec(dllexport) void *name(void) { return 0; }

NOTHING(WcsCreateIccProfile)
NOTHING(OpenColorProfileW)
NOTHING(GetColorProfileFromHandle)
NOTHING(CloseColorProfile)
